// Handles on the 16-bit types that the IR does not have. Each is held in a wider type that represents it exactly.
#pragma once

#include "lift/lifter.h"

namespace drywave::lift {

/// A source arrives extended to `Wide`, where arithmetic happens. A result may be any `Wide`: it is cut down, saturated
/// or rounded when it is written.
template <typename Wide>
struct Narrow : Wide {
  Narrow(Wide value) : Wide(value) {}
};

using U16 = Narrow<U32>;
using I16 = Narrow<I32>;
using Bf16 = Narrow<F32>;

template <typename T>
inline constexpr bool isHalfWord =
    std::same_as<T, F16> || std::same_as<T, U16> || std::same_as<T, I16> || std::same_as<T, Bf16>;

/// A result together with a bit for each lane, such as a carry.
template <typename T>
struct Flagged {
  T value;
  Bool flag;
};

} // namespace drywave::lift
