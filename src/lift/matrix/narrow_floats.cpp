#include "lift/matrix/narrow_floats.h"

#include "lift/vector/formulas.h"

namespace drywave::lift {
namespace {

using numerics::Element, numerics::Encoding, numerics::encodingOf, numerics::Specials;

constexpr uint32_t hiddenBit = 1U << F32::fractionBits;

F32 decodeMagnitude(const Encoding& encoding, U32 magnitude) {
  const unsigned point = encoding.fractionBits;
  const F32 normal = as<F32>((magnitude << (F32::fractionBits - point)) + (F32::bias - encoding.bias) * hiddenBit);
  if (point == 0)
    return select(magnitude == 0, powerOfTwo(-encoding.bias), normal);
  const F32 denormal = convert<F32>(as<I32>(magnitude)) * powerOfTwo(encoding.minExponent() - static_cast<int>(point));
  return select(magnitude < (1U << point), denormal, normal);
}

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

PlainArithmetic::PlainArithmetic(ir::Builder& builder) : scope_(builder) {
  scope_.round(ir::Rounding::NearestEven);
  scope_.flushDenormals(ir::Format::F16, false);
  scope_.flushDenormals(ir::Format::F32, false);
}

F32 decodeFloat(Element element, U32 bits) {
  const PlainArithmetic plain(*bits.builder);
  const Encoding& encoding = encodingOf(element);
  if (element == Element::F32 || element == Element::Bf16)
    return as<F32>(bits << (32 - encoding.bits));
  if (element == Element::F16 || element == Element::Bf8)
    return convert<F32>(as<F16>(bits << (16 - encoding.bits)));

  const U32 magnitude = bits & encoding.magnitudeMask(), sign = bits & encoding.signBit();
  const F32 number = as<F32>(decodeMagnitude(encoding, magnitude).bits() | (sign << (32 - encoding.bits)));
  if (encoding.specials == Specials::None)
    return number;
  const U32 pattern = encoding.specials == Specials::NegativeZero ? magnitude | sign : magnitude;
  return select(pattern == encoding.quietNan(), notANumber, number);
}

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

U32 packedElement(std::span<const U32> dwords, unsigned index, unsigned width) {
  const unsigned dword = index * width / 32, shift = index * width % 32;
  const U32 bits = dwords[dword] >> shift;
  return shift + width > 32 ? bits | (dwords[dword + 1] << (32 - shift)) : bits;
}

Dwords packElements(std::span<const U32> elements, unsigned width) {
  Dwords dwords((elements.size() * width + 31) / 32, ir::constant<U32>(*elements[0].builder, 0));
  for (unsigned index = 0; index < elements.size(); ++index) {
    const unsigned dword = index * width / 32, shift = index * width % 32;
    dwords[dword] = dwords[dword] | (elements[index] << shift);
    if (shift + width > 32)
      dwords[dword + 1] = elements[index] >> (32 - shift);
  }
  return dwords;
}

Reading readingOf(Element element) {
  return element == Element::F16 ? Reading::F16 : element == Element::Bf16 ? Reading::Bf16 : Reading::B32;
}

} // namespace drywave::lift
