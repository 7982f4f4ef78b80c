#pragma once

#include "support/bytes.h"

namespace drywave::object {

enum class Compression : uint8_t {
  Zlib,
  Zstd,
  Lz4, ///< One raw block, which takes up all of its input.
};

struct Decompressed {
  Bytes bytes;
  uint64_t consumed = 0; ///< How much of the input the stream took up.
};

/// Expands the stream at the start of `input`, which must yield exactly `size` bytes. Memory is taken as the stream
/// fills it, so a damaged size costs nothing.
Decompressed decompress(Compression method, ByteView input, uint64_t size);

/// The low half of the MD5 digest, which a compressed bundle keeps of its contents.
uint64_t truncatedMd5(ByteView bytes);

} // namespace drywave::object
