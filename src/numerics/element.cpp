#include "numerics/element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace drywave::numerics {
namespace {

double decodeInteger(const Encoding& encoding, uint32_t bits) {
  const unsigned unused = 32 - encoding.bits;
  if (encoding.isSigned)
    return static_cast<int32_t>(bits << unused) >> unused;
  return bits << unused >> unused;
}

double decodeMagnitude(const Encoding& encoding, uint32_t magnitude) {
  if (magnitude > encoding.largestFinite()) {
    const bool isInfinite = encoding.specials == Specials::Ieee && magnitude == encoding.infinity();
    return isInfinite ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
  }
  const uint32_t hiddenBit = 1U << encoding.fractionBits, fraction = magnitude & (hiddenBit - 1);
  const int field = static_cast<int>(magnitude >> encoding.fractionBits), point = encoding.fractionBits;
  if (field == 0 && encoding.fractionBits != 0)
    return std::ldexp(fraction, encoding.minExponent() - point);
  return std::ldexp(hiddenBit | fraction, field - encoding.bias - point);
}

} // namespace

double decode(Element element, uint64_t bits) {
  if (element == Element::F64)
    return std::bit_cast<double>(bits);
  const auto word = static_cast<uint32_t>(bits);
  if (element == Element::F32 || element == Element::Xf32)
    return std::bit_cast<float>(element == Element::Xf32 ? word & xf32Mask : word);

  const Encoding& encoding = encodingOf(element);
  if (!encoding.isFloat())
    return decodeInteger(encoding, word);
  const bool negative = (word & encoding.signBit()) != 0;
  const double magnitude = decodeMagnitude(encoding, word & encoding.magnitudeMask());
  if (negative && magnitude == 0 && encoding.specials == Specials::NegativeZero)
    return std::numeric_limits<double>::quiet_NaN();
  return negative ? -magnitude : magnitude;
}

uint32_t encode(Element element, double number) {
  const Encoding& encoding = encodingOf(element);
  if (std::isnan(number))
    return encoding.quietNan();
  if (element == Element::F32)
    return std::bit_cast<uint32_t>(static_cast<float>(number));

  const uint32_t sign = std::signbit(number) ? encoding.signBit() : 0;
  const int exponent = std::max(std::ilogb(number), encoding.minExponent()), point = encoding.fractionBits;
  if (exponent > encoding.bias)
    return sign | encoding.infinity();
  // The significand's hidden bit, and a carry out of rounding, each add one to the exponent field.
  const auto significand = static_cast<uint32_t>(std::nearbyint(std::ldexp(std::abs(number), point - exponent)));
  return sign | ((static_cast<uint32_t>(exponent - encoding.minExponent()) << point) + significand);
}

} // namespace drywave::numerics
