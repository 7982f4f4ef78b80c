#include "object/compression.h"

#include "support/error.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/MD5.h>
#include <lz4.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <memory>

namespace drywave::object {
namespace {

struct Progress {
  size_t read = 0, written = 0;
  bool finished = false;
};

class ZlibStream {
public:
  ZlibStream() {
    if (inflateInit(&stream_) != Z_OK)
      throw std::bad_alloc();
  }
  ZlibStream(const ZlibStream&) = delete;
  ZlibStream& operator=(const ZlibStream&) = delete;
  ~ZlibStream() { inflateEnd(&stream_); }

  Progress advance(ByteView input, std::span<uint8_t> output) {
    stream_.next_in = const_cast<uint8_t*>(input.data());
    stream_.avail_in = std::min<size_t>(input.size(), UINT32_MAX);
    stream_.next_out = output.data();
    stream_.avail_out = std::min<size_t>(output.size(), UINT32_MAX);
    const int status = inflate(&stream_, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
      throw invalidInput("the zlib stream is damaged: {}", stream_.msg != nullptr ? stream_.msg : zError(status));
    return {static_cast<size_t>(stream_.next_in - input.data()), static_cast<size_t>(stream_.next_out - output.data()),
            status == Z_STREAM_END};
  }

private:
  z_stream stream_{};
};

class ZstdStream {
public:
  Progress advance(ByteView input, std::span<uint8_t> output) {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const size_t status = ZSTD_decompressStream(context_.get(), &to, &from);
    if (ZSTD_isError(status) != 0)
      throw invalidInput("the zstd stream is damaged: {}", ZSTD_getErrorName(status));
    return {from.pos, to.pos, status == 0};
  }

private:
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context_{ZSTD_createDCtx(), ZSTD_freeDCtx};
};

void checkLength(uint64_t written, uint64_t size) {
  if (written != size)
    throw invalidInput("the compressed data holds {} bytes, but its header states {}", written, size);
}

Decompressed drain(auto stream, ByteView input, uint64_t size) {
  constexpr uint64_t firstChunk = 1 << 20;
  Decompressed result;
  uint64_t written = 0;
  for (bool finished = false; !finished;) {
    // Room for one byte too many shows up a stream that is too long.
    if (written == result.bytes.size())
      result.bytes.resize(std::min(size, std::max(firstChunk, written * 4)) + 1);
    const Progress step = stream.advance(input.subspan(result.consumed), std::span(result.bytes).subspan(written));
    result.consumed += step.read;
    written += step.written;
    finished = step.finished;
    if (written > size)
      throw invalidInput("the compressed data holds more than the {} bytes that its header states", size);
    if (!finished && step.read == 0 && step.written == 0)
      throw invalidInput("the compressed data is cut short");
  }
  checkLength(written, size);
  result.bytes.resize(size);
  return result;
}

Decompressed expandLz4(ByteView input, uint64_t size) {
  constexpr uint64_t bestRatio = 255;
  if (input.size() > LZ4_MAX_INPUT_SIZE || size > std::min<uint64_t>(input.size() * bestRatio, LZ4_MAX_INPUT_SIZE))
    throw invalidInput("an LZ4 block of {} bytes cannot hold the {} that its header states", input.size(), size);
  Bytes bytes(size);
  const int written = LZ4_decompress_safe(reinterpret_cast<const char*>(input.data()),
                                          reinterpret_cast<char*>(bytes.data()), input.size(), size);
  if (written < 0)
    throw invalidInput("the LZ4 block is damaged, or holds more than the {} bytes that its header states", size);
  checkLength(written, size);
  return {std::move(bytes), input.size()};
}

} // namespace

Decompressed decompress(Compression method, ByteView input, uint64_t size) {
  if (method == Compression::Lz4)
    return expandLz4(input, size);
  return method == Compression::Zlib ? drain(ZlibStream(), input, size) : drain(ZstdStream(), input, size);
}

uint64_t truncatedMd5(ByteView bytes) { return llvm::MD5::hash({bytes.data(), bytes.size()}).low(); }

} // namespace drywave::object
