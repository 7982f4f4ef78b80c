// The number formats that matrices and narrow conversions hold.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace drywave::numerics {

enum class Element : uint8_t {
  F64,
  F32,
  Xf32, ///< An F32 of which only ten fraction bits count.
  F16,
  Bf16,
  Fp8,
  Bf8,
  Fp8Fnuz,
  Bf8Fnuz,
  Fp6,
  Bf6,
  Fp4,
  // Block scales, which have no sign.
  E8m0, ///< A power of two, with neither zero nor denormals.
  E5m3,
  E4m3,
  I32,
  I8,
  U8,
  I4,
  U4,
  U2,
};

/// Which bit patterns are not finite numbers.
enum class Specials : uint8_t {
  None,
  Ieee,         ///< The top exponent holds infinity and the NaNs.
  AllOnes,      ///< The largest magnitude is NaN.
  NegativeZero, ///< The pattern of -0 is NaN.
};

struct Encoding {
  std::string_view name;
  unsigned bits = 0;
  bool isSigned = true;
  unsigned exponentBits = 0; ///< Zero for an integer.
  unsigned fractionBits = 0;
  int bias = 0;
  Specials specials = Specials::None;

  constexpr bool isFloat() const { return exponentBits != 0; }
  /// The exponent of the smallest normal number.
  constexpr int minExponent() const { return 1 - bias; }

  // Bit patterns of floats that have at most 32 bits.
  constexpr uint32_t signBit() const { return isSigned ? 1U << (bits - 1) : 0; }
  constexpr uint32_t magnitudeMask() const { return (1U << (exponentBits + fractionBits)) - 1; }
  constexpr uint32_t infinity() const { return magnitudeMask() >> fractionBits << fractionBits; }
  constexpr uint32_t largestFinite() const {
    return specials == Specials::Ieee ? infinity() - 1 : magnitudeMask() - (specials == Specials::AllOnes ? 1 : 0);
  }
  constexpr uint32_t quietNan() const {
    if (specials == Specials::Ieee)
      return infinity() | 1U << (fractionBits - 1);
    return specials == Specials::NegativeZero ? signBit() : magnitudeMask();
  }
};

/// In the order of Element.
inline constexpr auto encodings = std::to_array<Encoding>({
    {"f64", 64, true, 11, 52, 1023, Specials::Ieee},
    {"f32", 32, true, 8, 23, 127, Specials::Ieee},
    {"xf32", 32, true, 8, 23, 127, Specials::Ieee},
    {"f16", 16, true, 5, 10, 15, Specials::Ieee},
    {"bf16", 16, true, 8, 7, 127, Specials::Ieee},
    {"fp8", 8, true, 4, 3, 7, Specials::AllOnes},
    {"bf8", 8, true, 5, 2, 15, Specials::Ieee},
    {"fp8fnuz", 8, true, 4, 3, 8, Specials::NegativeZero},
    {"bf8fnuz", 8, true, 5, 2, 16, Specials::NegativeZero},
    {"fp6", 6, true, 2, 3, 1},
    {"bf6", 6, true, 3, 2, 3},
    {"fp4", 4, true, 2, 1, 1},
    {"e8m0", 8, false, 8, 0, 127, Specials::AllOnes},
    {"e5m3", 8, false, 5, 3, 15, Specials::AllOnes},
    {"e4m3", 8, false, 4, 3, 7, Specials::AllOnes},
    {"i32", 32},
    {"i8", 8},
    {"u8", 8, false},
    {"i4", 4},
    {"u4", 4, false},
    {"u2", 2, false},
});
static_assert(encodings.size() == static_cast<size_t>(Element::U2) + 1);

constexpr const Encoding& encodingOf(Element element) { return encodings[static_cast<size_t>(element)]; }

/// The bits of an Xf32 that count.
inline constexpr uint32_t xf32Mask = 0xffff'e000;

/// The number in the low bits of `bits`. A double holds every one exactly.
double decode(Element element, uint64_t bits);

/// The nearest F32, F16 or Bf16, ties to even. A NaN becomes the positive quiet one.
uint32_t encode(Element element, double number);

} // namespace drywave::numerics
