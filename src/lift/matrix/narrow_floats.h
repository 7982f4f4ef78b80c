// Conversions between an F32 and every narrower float, as IR. None of them depends on MODE.
#pragma once

#include "lift/lifter.h"
#include "numerics/element.h"

namespace drywave::lift {

/// Until the end of a scope, float operations round to nearest and keep denormals.
class PlainArithmetic {
public:
  explicit PlainArithmetic(ir::Builder& builder);

private:
  ir::ModeScope scope_;
};

/// The float in the low bits of `bits`, whatever the others hold.
F32 decodeFloat(numerics::Element element, U32 bits);

/// What a magnitude beyond the largest number becomes. A format with neither infinity nor NaN always saturates.
enum class Overflow : uint8_t {
  Special,        ///< Infinity, or failing that NaN.
  SaturateFinite, ///< The largest number, unless it was infinite to begin with.
  Saturate,
};

/// The bits of the nearest float, ties to even. With `random`, that fraction of the last place, in units of 2^-32, is
/// added to the magnitude instead, and the sum is truncated.
U32 encodeFloat(numerics::Element element, F32 x, Overflow overflow, std::optional<U32> random = {});

/// Element number `index` of those that are packed into `dwords`, in the low bits.
U32 packedElement(std::span<const U32> dwords, unsigned index, unsigned width);
/// The reverse, for elements whose other bits are clear.
Dwords packElements(std::span<const U32> elements, unsigned width);

/// How an instruction reads a constant that stands for an `element`.
Reading readingOf(numerics::Element element);

} // namespace drywave::lift
