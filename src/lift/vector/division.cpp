// There is no division instruction. A compiler takes a reciprocal, refines the quotient with fused multiply-adds, and
// surrounds that with three helpers:
//
//     v_div_scale   scales the numerator or the denominator, so that no step meets a denormal or overflows. It sets
//                   a flag where the two are scaled differently, which leaves the quotient scaled.
//     v_div_fmas    is the last multiply-add. Where the flag is set, it undoes that scaling before it rounds.
//     v_div_fixup   supplies the results for zeros, infinities, NaNs, overflow and underflow.
//
// The manuals' accounts of the first two do not add up to a division, so these are built from their purpose: that the
// whole sequence rounds correctly for all inputs.
#include "lift/vector/families.h"

namespace drywave::lift {
namespace {

template <typename F>
constexpr double up = powerOfTwo(F::width * 2);
template <typename F>
constexpr double down = 1 / up<F>;

/// `x` is the numerator or the denominator. A division asks for both, and all but the last product is shared.
template <typename F>
Flagged<F> scaleOperand(F x, F denominator, F numerator) {
  constexpr int widestExponentGap = F::width == 32 ? 96 : 768;
  constexpr double smallestSafeNumerator = leastNormal<F> * powerOfTwo(F::fractionBits);
  F top = abs(numerator), bottom = abs(denominator);
  Bool hugeQuotient = exponentField(numerator) - exponentField(denominator) > widestExponentGap - 1;
  Bool denormalQuotient = top * (1 / leastNormal<F>) < bottom;
  Bool denormalReciprocal = bottom > 1 / leastNormal<F>;
  Bool tinyOperand = (bottom < leastNormal<F>) | (top < smallestSafeNumerator);

  F common = select(denormalReciprocal, down<F>, select<F>(tinyOperand, up<F>, 1));
  F ofBottom = select(hugeQuotient, up<F>, select(denormalQuotient, min(common, 1), common));
  F ofTop = select(hugeQuotient, 1, select(denormalQuotient, ofBottom * up<F>, common));
  F factor = select(x.bits() == denominator.bits(), ofBottom, ofTop);
  Bool hasZero = (top == 0) | (bottom == 0);
  return {select(hasZero, notANumber, x * factor), (hugeQuotient | denormalQuotient) & !hasZero};
}

/// A scaled quotient is either far above one, and goes up, or far below, and goes down to a denormal.
template <typename F>
F finishQuotient(VectorAlu& alu, F residual, F reciprocal, F quotient, Bool scaled) {
  bool flushesResult = alu.lifter().builder().mode(F::format).flushResult;
  alu.mode().flushDenormals(F::format, false);
  F refined = fma(residual, reciprocal, quotient);
  // Scaling `refined` down would round twice. What the quotient loses on the way joins the correction instead.
  F coarse = quotient * down<F>, lost = fma(coarse, -up<F>, quotient);
  F denormal = fma(fma(residual, reciprocal, lost), down<F>, coarse);
  F result = select(scaled, select(abs(quotient) < 2, denormal, refined * up<F>), refined);
  return flushesResult ? flush(result) : result;
}

/// One division on the host tells all the special cases apart, and is cheaper than testing for them.
template <typename F>
F fixUp(F quotient, F denominator, F numerator) {
  F exact = numerator / denominator;
  return select(isFinite(exact) & (exact != 0), copySign(flushedByMode(quotient), exact), exact);
}

} // namespace

void addDivision(VectorTable& table) {
  table.vector("v_div_scale_f32", scaleOperand<F32>, Fidelity::Approximate);
  table.vector("v_div_scale_f64", scaleOperand<F64>, Fidelity::Approximate);
  table.vector("v_div_fmas_f32", finishQuotient<F32>, Fidelity::Approximate);
  table.vector("v_div_fmas_f64", finishQuotient<F64>, Fidelity::Approximate);
  table.vector("v_div_fixup_f16 v_div_fixup_legacy_f16", fixUp<F16>, Fidelity::Approximate);
  table.vector("v_div_fixup_f32", fixUp<F32>, Fidelity::Approximate);
  table.vector("v_div_fixup_f64", fixUp<F64>, Fidelity::Approximate);
}

} // namespace drywave::lift
