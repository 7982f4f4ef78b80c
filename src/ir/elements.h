// The narrow numbers that are packed into registers, as IR. Nothing here depends on MODE.
#pragma once

#include "ir/float_expression.h"
#include "numerics/element.h"

#include <span>

namespace drywave::ir {

/// Until the end of a scope, float operations round to nearest and keep denormals.
class PlainArithmetic {
public:
  explicit PlainArithmetic(Builder& builder);

private:
  ModeScope scope_;
};

/// The float in the low bits of `bits`, whatever the others hold.
F32 decodeFloat(numerics::Element element, U32 bits);
/// The same for an integer, which is extended as its sign asks.
U32 decodeInteger(numerics::Element element, U32 bits);

/// Element number `index` of those that are packed into `dwords`, in the low bits.
U32 packedElement(std::span<const U32> dwords, unsigned index, unsigned width);
/// The reverse, for elements whose other bits are clear.
std::vector<U32> packElements(std::span<const U32> elements, unsigned width);

} // namespace drywave::ir
