#include "ptx_conformance/recording.h"

#include "support/byte_reader.h"
#include "support/error.h"
#include "support/file.h"

#include <zstd.h>

namespace drywave::conformance {
namespace {

constexpr std::string_view magic = "drywave PTX recording 1\n";
constexpr uint64_t largestRecording = 1 << 28;

template <typename T>
void append(Bytes& bytes, T value) {
  const auto* start = reinterpret_cast<const uint8_t*>(&value);
  bytes.insert(bytes.end(), start, start + sizeof value);
}

Bytes expand(ByteView packed) {
  const uint64_t size = ZSTD_getFrameContentSize(packed.data(), packed.size());
  Bytes plain(size <= largestRecording ? size : 0);
  if (ZSTD_decompress(plain.data(), plain.size(), packed.data(), packed.size()) != size || plain.empty())
    throw invalidInput("it is not a whole zstd frame");
  return plain;
}

Bytes compress(ByteView plain) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_compressionLevel, 19);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  Bytes packed(ZSTD_compressBound(plain.size()));
  packed.resize(ZSTD_compress2(context.get(), packed.data(), packed.size(), plain.data(), plain.size()));
  return packed;
}

} // namespace

Recording Recording::read(const std::string& path) try {
  const Bytes plain = expand(readFile(path));
  ByteReader reader(plain, "the recording");
  if (asText(reader.take(magic.size())) != magic)
    throw invalidInput("it is not a recording of version 1");
  Recording recording{std::string(reader.takeCString())};
  const uint64_t count = reader.read<uint32_t>();
  ByteReader keys(reader.take(count * 8), "the keys"), sizes(reader.take(count * 4), "the sizes");
  while (!keys.atEnd()) {
    const ByteView results = reader.take(sizes.read<uint32_t>());
    recording.add(keys.read<uint64_t>(), {results.begin(), results.end()});
  }
  return recording;
} catch (const Error& error) {
  throw error.within(path);
}

void Recording::write(const std::string& path) const {
  const std::string heading = std::string(magic) + provenance_ + '\0';
  Bytes plain(heading.begin(), heading.end());
  append<uint32_t>(plain, order_.size());
  for (const uint64_t key : order_)
    append(plain, key);
  for (const uint64_t key : order_)
    append<uint32_t>(plain, results_.at(key).size());
  for (const uint64_t key : order_)
    plain.insert(plain.end(), results_.at(key).begin(), results_.at(key).end());
  writeFile(path, compress(plain));
}

void Recording::add(uint64_t key, Results results) {
  if (results_.emplace(key, std::move(results)).second)
    order_.push_back(key);
}

const Results& Recording::of(const Form& form) const {
  const auto found = results_.find(keyOf(form));
  if (found == results_.end())
    throw invalidInput("{}: the recording is stale: it does not have this PTX on these inputs: {}", form.origin,
                       form.text);
  return found->second;
}

} // namespace drywave::conformance
