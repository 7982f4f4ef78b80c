#pragma once

#include <compare>
#include <cstdint>

namespace drywave {

/// The size of a grid or block, or a position in one.
struct Dim3 {
  uint32_t x = 1, y = 1, z = 1;

  uint64_t volume() const { return uint64_t{x} * y * z; }
  auto operator<=>(const Dim3&) const = default;
};

} // namespace drywave
