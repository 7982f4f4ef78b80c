#include "ir/elements.h"

#include <cmath>

namespace drywave::ir {
namespace {

using numerics::Element, numerics::Encoding, numerics::encodingOf, numerics::Specials;

F32 decodeMagnitude(const Encoding& encoding, U32 magnitude) {
  const unsigned point = encoding.fractionBits;
  const F32 normal =
      as<F32>((magnitude << (F32::fractionBits - point)) + ((F32::bias - encoding.bias) << F32::fractionBits));
  if (point == 0)
    return select(magnitude == 0, std::ldexp(1, -encoding.bias), normal);
  const F32 denormal =
      convert<F32>(as<I32>(magnitude)) * std::ldexp(1, encoding.minExponent() - static_cast<int>(point));
  return select(magnitude < (1U << point), denormal, normal);
}

} // namespace

PlainArithmetic::PlainArithmetic(Builder& builder) : scope_(builder) {
  scope_.round(Rounding::NearestEven);
  scope_.flushDenormals(Format::F16, false);
  scope_.flushDenormals(Format::F32, false);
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
  return select(pattern == encoding.quietNan(), NAN, number);
}

U32 decodeInteger(Element element, U32 bits) {
  const Encoding& encoding = encodingOf(element);
  return encoding.isSigned ? as<U32>(field(as<I32>(bits), 0, encoding.bits)) : field(bits, 0, encoding.bits);
}

U32 packedElement(std::span<const U32> dwords, unsigned index, unsigned width) {
  const unsigned dword = index * width / 32, shift = index * width % 32;
  const U32 bits = dwords[dword] >> shift;
  return shift + width > 32 ? bits | (dwords[dword + 1] << (32 - shift)) : bits;
}

std::vector<U32> packElements(std::span<const U32> elements, unsigned width) {
  std::vector<U32> dwords((elements.size() * width + 31) / 32, constant<U32>(*elements[0].builder, 0));
  for (unsigned index = 0; index < elements.size(); ++index) {
    const unsigned dword = index * width / 32, shift = index * width % 32;
    dwords[dword] = dwords[dword] | (elements[index] << shift);
    if (shift + width > 32)
      dwords[dword + 1] = elements[index] >> (32 - shift);
  }
  return dwords;
}

} // namespace drywave::ir
