#include "support/checksum.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/SHA256.h>

namespace drywave {

std::string sha256Of(ByteView contents) {
  return fmt::format("{:02x}", fmt::join(llvm::SHA256::hash({contents.data(), contents.size()}), ""));
}

std::string fnv1aOf(ByteView contents) {
  constexpr uint64_t offsetBasis = 0xcbf29ce484222325, prime = 0x100000001b3;
  uint64_t hash = offsetBasis;
  for (const uint8_t byte : contents)
    hash = (hash ^ byte) * prime;
  return fmt::format("{:016x}", hash);
}

} // namespace drywave
