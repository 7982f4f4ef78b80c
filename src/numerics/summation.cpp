// How matrix units add.
//
// A product of two narrow floats is exact, so matrix units differ only in how they add products up. None of them does
// it as a chain of IEEE additions. Each takes a few products in one *step*. Most then line the products up as
// fixed-point numbers under the largest exponent, lose what falls off the right, and round once at the end of the step.
// They go by the exponents in the encoding, without normalising, so 1.5 * 1.5 counts as having exponent zero.
//
// These models were found by probing hardware: CDNA by Xie, Wang, Yang and Yang (MMA-Sim, arXiv 2511.10909), and RDNA 4
// by rumisle/amdgpu-matrix-model. A double holds each of their intermediate values exactly.
#include "numerics/summation.h"

#include <bit>
#include <cmath>
#include <limits>
#include <tuple>

namespace drywave::numerics {
namespace {

using Terms = std::span<const Term>;

double powerOfTwo(int exponent) { return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52); }

/// Rounds to a multiple of 2^`grid`.
double floorTo(double x, int grid) { return std::floor(x * powerOfTwo(-grid)) * powerOfTwo(grid); }
double truncateTo(double x, int grid) { return std::trunc(x * powerOfTwo(-grid)) * powerOfTwo(grid); }

/// The exponent in the encoding, which for zero and denormals is that of the smallest normal number.
int exponentIn(Element element, double x) {
  const int exponent = static_cast<int>(std::bit_cast<uint64_t>(x) >> 52 & 0x7ff) - 1023;
  return std::max(exponent, encodingOf(element).minExponent());
}

/// Good for telling whether the result is infinite or NaN, as finite terms cannot overflow a double.
double roughSum(double addend, Terms terms) {
  for (const auto [a, b] : terms)
    addend += a * b;
  return addend;
}

/// The sum and what rounding took from it.
std::pair<double, double> addExactly(double x, double y) {
  const double sum = x + y, partOfY = sum - x;
  return {sum, (x - (sum - partOfY)) + (y - partOfY)};
}

/// CDNA 1 adds without any loss, and rounds once.
double unrounded(double addend, Terms terms) {
  if (const double rough = roughSum(addend, terms); !std::isfinite(rough))
    return rough;
  // The exact sum is kept as parts that do not overlap, smallest first.
  SmallVector<double, 5> parts{addend};
  for (const auto [a, b] : terms) {
    double carried = a * b;
    for (double& part : parts)
      std::tie(carried, part) = addExactly(carried, part);
    parts.push_back(carried);
  }
  double sum = 0, lost = 0;
  for (unsigned i = parts.size(); i-- > 0 && lost == 0;)
    std::tie(sum, lost) = addExactly(sum, parts[i]);
  // Making an inexact sum odd keeps it from passing for a tie when it is rounded again.
  if (lost != 0 && std::bit_cast<uint64_t>(sum) % 2 == 0)
    return std::nextafter(sum, std::copysign(std::numeric_limits<double>::infinity(), lost));
  return sum;
}

float flushed(float x) { return std::abs(x) < std::numeric_limits<float>::min() ? std::copysign(0.0F, x) : x; }

float treeSum(Terms terms) {
  if (terms.size() == 1)
    return flushed(static_cast<float>(terms[0].a * terms[0].b + 0.0));
  return flushed(treeSum(terms.first(terms.size() / 2)) + treeSum(terms.last(terms.size() / 2)));
}

/// CDNA 2 has a tree of ordinary single-precision adders that know no denormals.
double flushedPairs(double addend, Terms terms) { return flushed(static_cast<float>(addend) + treeSum(terms)); }

/// A sum of products, with the exponent under which they were lined up.
struct Aligned {
  double sum = 0;
  int exponent = std::numeric_limits<int16_t>::min();
};

/// Lines up every `stride`th term with 24 fraction bits, rounding towards zero.
Aligned alignTruncating(const ProductForm& form, Terms terms, unsigned stride) {
  const auto exponentOf = [](Element element, double x) { return x == 0 ? -126 : exponentIn(element, x); };
  Aligned aligned;
  for (size_t i = 0; i < terms.size(); i += stride)
    aligned.exponent =
        std::max(aligned.exponent, exponentOf(form.a.element, terms[i].a) + exponentOf(form.b.element, terms[i].b));
  for (size_t i = 0; i < terms.size(); i += stride)
    aligned.sum += truncateTo(terms[i].a * terms[i].b, aligned.exponent - 24);
  return aligned;
}

/// CDNA 3 lines up the products, and then their sum with the addend, rounding down. For 8-bit floats the even and the
/// odd products are summed apart first.
double truncated(const ProductForm& form, double addend, Terms terms) {
  if (const double rough = roughSum(addend, terms); !std::isfinite(rough))
    return rough;
  double overflow = 0;
  for (const auto [a, b] : terms)
    if (std::abs(a * b) >= 0x1p128)
      overflow += std::copysign(std::numeric_limits<double>::infinity(), a * b);
  if (!std::isfinite(overflow))
    return overflow;

  const bool eightBits = encodingOf(form.a.element).bits == 8;
  Aligned products = alignTruncating(form, terms, eightBits ? 2 : 1);
  if (eightBits) {
    const Aligned odd = alignTruncating(form, terms.subspan(1), 2);
    products.exponent = std::max(products.exponent, odd.exponent);
    products.sum = floorTo(products.sum, products.exponent - 24) + floorTo(odd.sum, products.exponent - 24);
  }
  const int addendExponent = exponentIn(Element::F32, addend), top = std::max(products.exponent, addendExponent);
  if (eightBits && addendExponent < top - 25)
    addend = 0;
  return floorTo(products.sum, top - 31) + floorTo(addend, top - 24) + 0.0;
}

/// Lines up the terms with 24 fraction bits, rounding down. Zeros have no say in the exponent.
Aligned alignFlooring(const ProductForm& form, Terms terms) {
  Aligned aligned{.exponent = -500};
  for (const auto [a, b] : terms)
    if (a * b != 0)
      aligned.exponent = std::max(aligned.exponent, exponentIn(form.a.element, a) + exponentIn(form.b.element, b));
  for (const auto [a, b] : terms)
    aligned.sum += floorTo(a * b, aligned.exponent - 24);
  return aligned;
}

/// RDNA 4 makes two NaNs, both negative: a plain one for an invalid sum, and one with a payload for a NaN factor.
std::optional<uint32_t> rdna4Nan(const ProductForm& form, uint32_t addend, Terms terms) {
  const Encoding& result = encodingOf(form.c.element);
  const uint32_t plain = result.signBit() | result.quietNan();
  const uint32_t marked = plain | (result.bits == 32 ? 0xa3d : 0x3d);
  const uint32_t invalid = encodingOf(form.a.element).bits == 8 ? marked : plain;
  for (const auto [a, b] : terms)
    if (std::isnan(a) || std::isnan(b))
      return marked;
  const double products = roughSum(0, terms), number = decode(form.c.element, addend);
  if (std::isnan(number) && !std::isnan(products))
    return addend | result.quietNan();
  return std::isnan(products + number) ? std::optional(invalid) : std::nullopt;
}

/// RDNA 4 lines up each half of the step by itself, and then the halves with the addend, which keeps two more bits.
uint32_t flooredHalves(const ProductForm& form, uint32_t addendBits, Terms terms) {
  const Element element = form.c.element;
  const double addend = decode(element, addendBits);
  if (const double rough = roughSum(addend, terms); !std::isfinite(rough))
    return rdna4Nan(form, addendBits, terms).value_or(encode(element, rough));

  const Aligned first = alignFlooring(form, terms.first(terms.size() / 2));
  const Aligned second = alignFlooring(form, terms.last(terms.size() / 2));
  const int grid = std::max({first.exponent - 24, second.exponent - 24, exponentIn(element, addend) - 26});
  const double kept = std::abs(addend) < powerOfTwo(grid) ? 0 : floorTo(addend, grid);
  const double sum = floorTo(first.sum, grid) + floorTo(second.sum, grid) + kept;

  const Element rounded = element == Element::Bf16 ? Element::F32 : element;
  const uint32_t bits = encode(rounded, sum);
  if (bits == encodingOf(rounded).signBit())
    return 0;
  return element == Element::Bf16 ? bits >> 16 : bits;
}

uint64_t inOrder(Element element, uint64_t addend, Terms terms) {
  if (element == Element::I32)
    return addend + static_cast<uint64_t>(static_cast<int64_t>(roughSum(0, terms)));
  if (element == Element::F64) {
    double sum = decode(element, addend);
    for (const auto [a, b] : terms)
      sum = std::fma(a, b, sum);
    return std::bit_cast<uint64_t>(std::isnan(sum) ? std::numeric_limits<double>::quiet_NaN() : sum);
  }
  auto sum = static_cast<float>(decode(element, addend));
  for (const auto [a, b] : terms)
    sum = std::fma(static_cast<float>(a), static_cast<float>(b), sum);
  return encode(element, sum);
}

uint32_t addStep(const ProductForm& form, uint32_t addendBits, Terms terms) {
  const double addend = decode(form.c.element, addendBits);
  switch (form.summation) {
  case Summation::Saturating:
    return static_cast<int32_t>(std::clamp<double>(roughSum(addend, terms), INT32_MIN, INT32_MAX));
  case Summation::Unrounded:
    return encode(Element::F32, unrounded(addend, terms));
  case Summation::FlushedPairs:
    return encode(Element::F32, flushedPairs(addend, terms));
  case Summation::Truncated:
    return encode(Element::F32, truncated(form, addend, terms));
  default:
    return flooredHalves(form, addendBits, terms);
  }
}

} // namespace

uint64_t accumulate(const ProductForm& form, uint64_t addend, std::span<const Term> terms) {
  if (form.summation == Summation::InOrder)
    return inOrder(form.c.element, addend, terms);
  auto sum = static_cast<uint32_t>(addend);
  if (form.summation == Summation::FlushedPairs && flushed(std::bit_cast<float>(sum)) == 0)
    sum = 0;
  for (size_t first = 0; first < terms.size(); first += form.step)
    sum = addStep(form, sum, terms.subspan(first, form.step));
  return sum;
}

} // namespace drywave::numerics
