// The proof that lets generated code use plain vector loads and stores.
//
// A Footprint node looks at the varying part of an address. Its immediate is a step. If, in every strip, the lanes'
// indexes go up by that step, its result is the range of the strips' first indexes; if not, an empty range. One bounds
// check on that range then covers the whole wave. The node is pure, so it leaves loops together with its index.
// With `anyStep` the lanes may be in any order, and the result is the range of them all.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace drywave::engine {

inline constexpr unsigned stripLanes = 8;

inline constexpr int32_t anyStep = -1;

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
  for (unsigned lane = 0; lane < waveSize; lane += step == anyStep ? 1 : stripLanes) {
    lowest = std::min(lowest, indexes[lane]);
    highest = std::max(highest, indexes[lane]);
  }
  for (unsigned lane = 0; step != anyStep && lane < waveSize; lane += stripLanes)
    differences |= *reinterpret_cast<const Strip*>(indexes + lane) - steps - static_cast<Unsigned>(indexes[lane]);
  using Limits = std::numeric_limits<int32_t>;
  if (__builtin_reduce_or(differences) != 0 || lowest < Limits::min() ||
      highest > Limits::max() - std::max(step, 0) * int{stripLanes})
    return {};
  return {static_cast<int32_t>(lowest), static_cast<int32_t>(highest)};
}

} // namespace drywave::engine
