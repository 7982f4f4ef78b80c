#pragma once

#include "support/bytes.h"

#include <memory>
#include <string>

namespace drywave {

/// The BLAKE3 hash of `contents`, as 64 hexadecimal digits.
std::string hashOf(ByteView contents);

/// Hashes a sequence of fields into a cache key. Boundaries count: ("ab", "c") and ("a", "bc") differ.
class Hasher {
public:
  Hasher();
  ~Hasher();

  Hasher& add(ByteView field);
  Hasher& add(std::string_view field) { return add(asBytes(field)); }
  Hasher& add(uint64_t number);

  /// 64 hexadecimal digits.
  std::string digest() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace drywave
