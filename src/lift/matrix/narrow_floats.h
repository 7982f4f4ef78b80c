// Conversions from an F32 to every narrower float, as IR. None of them depends on MODE.
#pragma once

#include "ir/elements.h"
#include "lift/lifter.h"

namespace drywave::lift {

using ir::decodeFloat, ir::packedElement, ir::packElements, ir::PlainArithmetic;

/// What a magnitude beyond the largest number becomes. A format with neither infinity nor NaN always saturates.
enum class Overflow : uint8_t {
  Special,        ///< Infinity, or failing that NaN.
  SaturateFinite, ///< The largest number, unless it was infinite to begin with.
  Saturate,
};

/// The bits of the nearest float, ties to even. With `random`, that fraction of the last place, in units of 2^-32, is
/// added to the magnitude instead, and the sum is truncated.
U32 encodeFloat(numerics::Element element, F32 x, Overflow overflow, std::optional<U32> random = {});

/// How an instruction reads a constant that stands for an `element`.
Reading readingOf(numerics::Element element);

} // namespace drywave::lift
