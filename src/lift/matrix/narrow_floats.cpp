#include "lift/matrix/narrow_floats.h"

#include "lift/vector/formulas.h"

namespace drywave::lift {
namespace {

using numerics::Element, numerics::Encoding, numerics::encodingOf, numerics::Specials;

constexpr uint32_t hiddenBit = 1U << F32::fractionBits;

/// The magnitude of `x` as the narrow format would hold it if its fraction were as long as that of an F32.
U32 rebased(const Encoding& encoding, F32 x, bool sticky) {
  const U32 magnitude = magnitudeBits(x);
  const uint32_t lowestField = F32::bias + encoding.minExponent();
  if (lowestField == 1)
    return magnitude;
  const U32 field = magnitude >> F32::fractionBits, significand = (magnitude & (hiddenBit - 1)) | hiddenBit;
  const U32 shift = min(lowestField - field, 31);
  U32 denormal = significand >> shift;
  if (sticky)
    denormal = denormal | select<U32>((denormal << shift) == significand, 0, 1);
  return select(field < lowestField, denormal, magnitude - (lowestField - 1) * hiddenBit);
}

U32 limited(const Encoding& encoding, U32 magnitude, F32 x, Overflow overflow) {
  const uint32_t largest = encoding.largestFinite();
  if (encoding.specials == Specials::None)
    return min(magnitude, largest);
  // In every format that has one, the pattern after the largest number is the special value that an overflow gives.
  U32 result = min(magnitude, overflow == Overflow::Special ? largest + 1 : largest);
  if (overflow == Overflow::SaturateFinite)
    result = select(isFinite(x), result, largest + 1);
  return select(isNan(x), encoding.quietNan(), result);
}

} // namespace

U32 encodeFloat(Element element, F32 x, Overflow overflow, std::optional<U32> random) {
  const PlainArithmetic plain(*x.builder);
  if (element == Element::F32)
    return x.bits();
  if (element == Element::F16 && overflow == Overflow::Special && !random)
    return convert<F16>(x).bits();

  const Encoding& encoding = encodingOf(element);
  const unsigned dropped = F32::fractionBits - encoding.fractionBits;
  const U32 wide = rebased(encoding, x, !random);
  const U32 increment = random ? *random >> (32 - dropped) : field(wide, dropped, 1) + ((1U << (dropped - 1)) - 1);
  const U32 magnitude = limited(encoding, (wide + increment) >> dropped, x, overflow);
  const U32 bits = magnitude | ((x.bits() >> (32 - encoding.bits)) & encoding.signBit());
  if (encoding.specials == Specials::NegativeZero)
    return select(magnitude == 0, magnitude, bits);
  return encoding.specials == Specials::Ieee ? select(isNan(x), magnitude, bits) : bits;
}

Reading readingOf(Element element) {
  return element == Element::F16 ? Reading::F16 : element == Element::Bf16 ? Reading::Bf16 : Reading::B32;
}

} // namespace drywave::lift
