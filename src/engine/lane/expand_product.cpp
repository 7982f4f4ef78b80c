// A matrix product without a matrix unit. Each lane decodes the elements that it holds. Then, for each of its elements
// of C and each k, it fetches one of A and one of B. Equal nodes are one node, so nothing is fetched twice.
#include "engine/lane/matrices.h"
#include "ir/elements.h"

namespace drywave::engine::lane {
namespace {

using ir::as, ir::convert, ir::F32, ir::F64, ir::I32, ir::U32;
using numerics::Element, numerics::encodingOf, numerics::ProductForm;

/// The matrix as F32, as I32, or as the dwords of F64.
Fragment decoded(Tiling tiling, std::span<const U32> registers, Element element, bool flushed = false) {
  const numerics::Encoding& encoding = encodingOf(element);
  Fragment fragment = unpack(std::move(tiling), registers, element, flushed);
  if (encoding.bits >= 32)
    return fragment;
  for (U32& bits : fragment.values)
    bits = encoding.isFloat() ? decodeFloat(element, bits).bits() : decodeInteger(element, bits);
  return fragment;
}

U32 addSaturating(U32 x, U32 y) {
  const U32 sum = x + y;
  return select(as<I32>((x ^ sum) & (y ^ sum)) < 0, (x >> 31) + INT32_MAX, sum);
}

class Expansion {
public:
  Expansion(const ProductForm& form, const ProductOperands& operands)
      : form_(form), builder_(*operands.c[0].builder), plain_(builder_), tilings_(Tilings::of(form)),
        c_{tilings_.c, operands.c}, a_(decoded(tilings_.a, operands.a, form.a.element, form.flushFactors)),
        b_(decoded(tilings_.b, operands.b, form.b.element, form.flushFactors)) {
    if (form.sparse)
      indices_ = decoded(tilings_.a, operands.extras, Element::U2);
    if (form.scaling)
      scales_.emplace(form, operands);
  }

  /// The register of D whose first lane has the element at `place`.
  U32 result(Place place) const {
    if (form_.c.element == Element::F64) {
      const ir::U64 sum = sumOfDoubles(place & ~highDword).bits();
      return (place & highDword) != 0 ? high(sum) : low(sum);
    }
    if (form_.c.element == Element::I32)
      return form_.step != 0 ? saturatedSum(place) : c_.at(place) + sumOfIntegers(place, 0, form_.terms());
    return scales_ ? scaledSum(place) : addFloats(c_.at(place), place, 0, form_.terms());
  }

private:
  U32 fetch(const Fragment& matrix, Place place, unsigned k) const {
    return matrix.gather(tilings_.c.lanes, place | depth(k));
  }

  /// What the element of A with number `term` is multiplied by.
  U32 partner(Place place, unsigned term) const {
    if (!form_.sparse)
      return fetch(b_, place, term);
    const U32 index = fetch(indices_, place, term);
    const auto oneOfTwo = [&](unsigned k) {
      return select((index & 1) == 0, fetch(b_, place, k), fetch(b_, place, k + 1));
    };
    return select((index & 2) == 0, oneOfTwo(term / 2 * 4), oneOfTwo(term / 2 * 4 + 2));
  }

  U32 addFloats(U32 sum, Place place, unsigned first, unsigned count) const {
    for (unsigned term = first; term < first + count; ++term)
      sum = fma(as<F32>(fetch(a_, place, term)), as<F32>(partner(place, term)), as<F32>(sum)).bits();
    return sum;
  }

  U32 scaledSum(Place place) const {
    const unsigned stretch = form_.scaling->stretch;
    U32 sum = c_.at(place);
    for (unsigned first = 0; first < form_.depth; first += stretch)
      sum = scales_->add(sum, addFloats(ir::constant<U32>(builder_, 0), place, first, stretch), tilings_.c.lanes,
                         place | depth(first));
    return sum;
  }

  F64 sumOfDoubles(Place place) const {
    F64 sum = as<F64>(pack(c_.at(place), c_.at(place | highDword)));
    for (unsigned k = 0; k < form_.depth; ++k) {
      const auto factor = [&](const Fragment& matrix) {
        return as<F64>(pack(fetch(matrix, place, k), fetch(matrix, place | highDword, k)));
      };
      sum = fma(factor(a_), factor(b_), sum);
    }
    return sum;
  }

  U32 sumOfIntegers(Place place, unsigned first, unsigned count) const {
    U32 sum = ir::constant<U32>(builder_, 0);
    for (unsigned term = first; term < first + count; ++term)
      sum = sum + fetch(a_, place, term) * partner(place, term);
    return sum;
  }

  U32 saturatedSum(Place place) const {
    U32 sum = c_.at(place);
    for (unsigned first = 0; first < form_.terms(); first += form_.step)
      sum = addSaturating(sum, sumOfIntegers(place, first, form_.step));
    return sum;
  }

  const ProductForm& form_;
  ir::Builder& builder_;
  ir::PlainArithmetic plain_;
  Tilings tilings_;
  Fragment c_, a_, b_, indices_;
  std::optional<Scales> scales_;
};

} // namespace

Scales::Scales(const ProductForm& form, const ProductOperands& operands) : stretch_(form.scaling->stretch) {
  const auto& [stretch, a, b] = *form.scaling;
  const std::span<const U32> registers = operands.extras;
  ofA_ = decoded(factorTiling(form, a, row, form.depth / stretch), registers, a.element);
  ofB_ = decoded(factorTiling(form, b, column, form.depth / stretch), registers.subspan(form.registersOfScales()),
                 b.element);
}

U32 Scales::add(U32 sum, U32 part, std::span<const Bit> lanes, Place place) const {
  const ir::PlainArithmetic plain(*sum.builder);
  const auto widen = [](U32 bits) { return convert<F64>(as<F32>(bits)); };
  const Place ofScales = (place & ~anyDepth) | ((place & anyDepth) / stretch_ & anyDepth);
  const F64 scale = widen(ofA_.gather(lanes, ofScales)) * widen(ofB_.gather(lanes, ofScales));
  return convert<F32>(widen(sum) + widen(part) * scale).bits();
}

std::vector<U32> expandProduct(const ProductForm& form, const ProductOperands& operands) {
  const Expansion expansion(form, operands);
  const Tiling tiling = Tilings::of(form).c;
  std::vector<U32> results(tiling.slotCount());
  for (unsigned slot = 0; slot < results.size(); ++slot)
    results[slot] = expansion.result(tiling.placeOf(slot));
  return results;
}

} // namespace drywave::engine::lane
