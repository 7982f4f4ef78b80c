#include "support/byte_reader.h"

#include "support/error.h"

#include <bit>

namespace drywave {

static_assert(std::endian::native == std::endian::little, "values are read in the host's byte order");

void ByteReader::seek(uint64_t offset) {
  slice(offset, 0);
  offset_ = offset;
}

ByteView ByteReader::take(uint64_t size) {
  const ByteView taken = slice(offset_, size);
  offset_ += size;
  return taken;
}

std::string_view ByteReader::takeCString() {
  const size_t length = asText(bytes_.subspan(offset_)).find('\0');
  if (length == std::string_view::npos)
    throw invalidInput("{} is truncated: the string at offset {} has no end", subject_, offset_);
  return asText(take(length + 1).first(length));
}

ByteView ByteReader::slice(uint64_t offset, uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset)
    throw invalidInput("{} is truncated: {} bytes are needed at offset {}, but it ends at {}", subject_, size, offset,
                       bytes_.size());
  return bytes_.subspan(offset, size);
}

} // namespace drywave
