#include "rewrite/translate/small_floats.h"

namespace drywave::rewrite {
namespace {

using numerics::Element, numerics::Encoding, numerics::encodingOf, numerics::Specials;

constexpr uint32_t twice(uint32_t half) { return half * 0x1'0001; }

/// An element, moved so that it ends below bit `end`. The other bits are arbitrary.
Value endingAt(Expansion& x, std::span<const Value> dwords, unsigned index, unsigned width, unsigned end) {
  const unsigned dword = index * width / 32, ends = index * width % 32 + width;
  if (ends > 32)
    return x.compute("v_alignbit_b32", dwords[dword + 1], dwords[dword], ends - end);
  return ends > end ? dwords[dword] >> (ends - end) : dwords[dword] << (end - ends);
}

/// Each of two elements at the top of its half.
Value pairAtTop(Expansion& x, std::span<const Value> dwords, unsigned width, unsigned low, unsigned high) {
  if (low == high || ((high - low) * width == 16 && low * width / 32 == high * width / 32))
    return endingAt(x, dwords, low, width, 16);
  const Value first = endingAt(x, dwords, low, width, 32);
  return x.compute("v_alignbit_b32", endingAt(x, dwords, high, width, 16), first, 16);
}

/// With one more exponent than f16 has for numbers, these have to be halved as integers.
Value halvedAsIntegers(Expansion& x, const Value& pair) {
  const Value magnitudes = pair & twice(0x7fff);
  const Value normal = x.compute("v_pk_sub_u16 clamp", magnitudes, twice(0x400));
  return x.compute("v_and_or_b32", pair, twice(0x8000), x.compute("v_pk_max_u16", normal, magnitudes >> 1));
}

/// The magnitude as the format would hold it if its fraction were as long as that of an f32. With `sticky`, the last
/// bit tells whether any were lost.
Value rebased(Expansion& x, const Encoding& encoding, const Value& magnitude, bool sticky) {
  const uint32_t lowestExponent = 127 + encoding.minExponent();
  if (lowestExponent == 1)
    return magnitude;
  const Value exponent = min(magnitude >> 23, lowestExponent), shift = min(lowestExponent - exponent, 31);
  const Value unshifted = x.compute("v_mad_i32_i24", exponent, -(1 << 23), magnitude) + (1U << 23);
  const Value result = unshifted >> shift;
  return sticky ? result | min((result << shift) ^ unshifted, 1) : result;
}

} // namespace

Element elementNamed(std::string_view name, const target::Target& target) {
  if (target.has(target::Feature::Fp8Fnuz) && (name == "fp8" || name == "bf8"))
    return name == "fp8" ? Element::Fp8Fnuz : Element::Bf8Fnuz;
  return static_cast<Element>(std::ranges::find(numerics::encodings, name, &Encoding::name) -
                              numerics::encodings.begin());
}

Value widenPair(Expansion& x, Element element, std::span<const Value> dwords, unsigned low, unsigned high) {
  // With its point where that of an f16 is, a number is only off by the difference between the biases.
  const Encoding& encoding = encodingOf(element);
  Value pair = pairAtTop(x, dwords, encoding.bits, low, high);
  if (encoding.exponentBits < 5)
    pair = x.compute("v_pk_ashrrev_i16 op_sel_hi:[0,1]", 5 - encoding.exponentBits, std::move(pair));
  pair = std::move(pair) & twice(0x8000 | encoding.magnitudeMask() << (10 - encoding.fractionBits));

  // Only the largest magnitude carries into the one bit that it lacks of being an f16's NaN.
  if (encoding.specials == Specials::AllOnes)
    pair = x.compute("v_and_or_b32", pair + twice(0x80), twice(0x4000), pair);
  std::optional<Value> isNan;
  if (encoding.specials == Specials::NegativeZero)
    isNan = x.compute("v_pk_sub_u16 op_sel_hi:[0,1] clamp", 1, pair ^ twice(0x8000));

  if (encoding.bias > 15)
    pair = halvedAsIntegers(x, pair);
  else if (encoding.bias < 15)
    pair = x.compute("v_pk_mul_f16", std::move(pair), twice((30 - encoding.bias) << 10));
  return isNan ? x.compute("v_pk_mad_u16", *isNan, twice(0xfe00), std::move(pair)) : pair;
}

Value narrow(Expansion& x, Element element, const Value& number, const Value& saturates,
             const std::optional<Value>& random) {
  const Encoding& encoding = encodingOf(element);
  const unsigned dropped = 23 - encoding.fractionBits;
  const Value magnitude = number & ~signBit;
  Value bits = rebased(x, encoding, magnitude, !random);
  bits = random ? bits + (*random >> (32 - dropped))
                : x.compute("v_add3_u32", bits, x.field(bits, dropped, 1), (1U << (dropped - 1)) - 1);
  bits = std::move(bits) >> dropped;

  // The pattern after the largest number is what an overflow gives, where there is one.
  const uint32_t largest = encoding.largestFinite();
  bits = min(std::move(bits), encoding.specials == Specials::None ? largest : largest + 1 - saturates);
  if (encoding.bits == 16 && !saturates.is(0))
    bits = x.select({"eq_u32", magnitude, infinityBits}, largest + 1, std::move(bits));

  const auto withNan = [&](Value other) {
    return x.select({"u_f32", number, number}, encoding.quietNan(), std::move(other));
  };
  const auto withSign = [&](Value other) {
    return x.compute("v_and_or_b32", number >> (32 - encoding.bits), encoding.signBit(), std::move(other));
  };
  switch (encoding.specials) {
  case Specials::None:
    return withSign(std::move(bits));
  case Specials::AllOnes:
    return withSign(withNan(std::move(bits)));
  case Specials::Ieee:
    return withNan(withSign(std::move(bits)));
  default:
    return withNan(x.select({"eq_u32", bits, 0}, 0, withSign(bits)));
  }
}

Value packHighHalves(Expansion& x, Value low, Value high) {
  return x.compute("v_perm_b32", std::move(high), std::move(low), 0x07060302);
}

Value packBfloats(Expansion& x, const Value& low, const Value& high) {
  const auto rounded = [&](const Value& number) {
    const Value nearest = x.compute("v_add3_u32", number, x.field(number, 16, 1), 0x7fff);
    return x.select({"u_f32", number, number}, number | 0x40'0000, nearest);
  };
  const Value first = rounded(low);
  return packHighHalves(x, first, rounded(high));
}

} // namespace drywave::rewrite
