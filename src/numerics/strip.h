// Sixteen lanes as one compiler vector.
#pragma once

#include <cstdint>
#include <type_traits>

namespace drywave::numerics {

/// Both the lines of a matrix and the lanes of a wave come in multiples of this.
inline constexpr unsigned stripLanes = 16;

template <typename Lane>
using Strip [[clang::ext_vector_type(stripLanes), gnu::may_alias]] = Lane;
using Floats = Strip<float>;
using Words = Strip<uint32_t>;
using Integers = Strip<int32_t>;

template <typename Lane>
[[gnu::always_inline]] inline auto& stripAt(Lane* lanes) {
  using Plain = Strip<std::remove_const_t<Lane>>;
  return *reinterpret_cast<std::conditional_t<std::is_const_v<Lane>, const Plain, Plain>*>(lanes);
}

} // namespace drywave::numerics
