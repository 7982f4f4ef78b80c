// The proof that lets generated code use plain vector loads and stores.
//
// A Footprint node looks at the varying part of an address. Its immediate is a step. If, in every strip, the lanes'
// indexes go up by that step, its result is the range of the strips' first indexes; if not, an empty range. One bounds
// check on that range then covers the whole wave. The node is pure, so it leaves loops together with its index.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace drywave::engine {

inline constexpr unsigned stripLanes = 8;

struct Footprint {
  int32_t lowest = 1, highest = 0;
};

/// `Index` is int32_t or int64_t.
template <typename Index>
[[gnu::always_inline]] inline Footprint footprintOf(const Index* indexes, unsigned waveSize, int32_t step) {
  using Unsigned = std::make_unsigned_t<Index>;
  using Strip [[clang::ext_vector_type(stripLanes), gnu::aligned(sizeof(Index)), gnu::may_alias]] = Unsigned;
  const Strip steps = Strip{0, 1, 2, 3, 4, 5, 6, 7} * static_cast<Unsigned>(step);
  Strip differences = 0;
  Index lowest = indexes[0], highest = indexes[0];
  for (const Index* strip = indexes; strip != indexes + waveSize; strip += stripLanes) {
    differences |= *reinterpret_cast<const Strip*>(strip) - steps - static_cast<Unsigned>(*strip);
    lowest = std::min(lowest, *strip);
    highest = std::max(highest, *strip);
  }
  using Limits = std::numeric_limits<int32_t>;
  if (__builtin_reduce_or(differences) != 0 || lowest < Limits::min() ||
      highest > Limits::max() - step * int{stripLanes})
    return {};
  return {static_cast<int32_t>(lowest), static_cast<int32_t>(highest)};
}

} // namespace drywave::engine
