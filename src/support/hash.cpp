#include "support/hash.h"

#include <fmt/core.h>
#include <llvm-c/blake3.h>

#include <array>

namespace drywave {
namespace {

class Blake3 {
public:
  Blake3() { llvm_blake3_hasher_init(&hasher_); }

  void update(const void* data, size_t size) { llvm_blake3_hasher_update(&hasher_, data, size); }

  std::string digest() const {
    std::array<uint8_t, LLVM_BLAKE3_OUT_LEN> bytes{};
    llvm_blake3_hasher_finalize(&hasher_, bytes.data(), bytes.size());
    std::string digits;
    for (const uint8_t byte : bytes)
      digits += fmt::format("{:02x}", byte);
    return digits;
  }

private:
  llvm_blake3_hasher hasher_{};
};

} // namespace

std::string hashOf(ByteView contents) {
  Blake3 hash;
  hash.update(contents.data(), contents.size());
  return hash.digest();
}

struct Hasher::State : Blake3 {};

Hasher::Hasher() : state_(std::make_unique<State>()) {}
Hasher::~Hasher() = default;

Hasher& Hasher::add(ByteView field) {
  add(field.size());
  state_->update(field.data(), field.size());
  return *this;
}

Hasher& Hasher::add(uint64_t number) {
  state_->update(&number, sizeof number);
  return *this;
}

std::string Hasher::digest() const { return state_->digest(); }

} // namespace drywave
