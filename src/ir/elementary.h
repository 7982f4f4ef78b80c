// The elementary functions as formulas in primitive operations, each within one unit in the last place.
#pragma once

#include "ir/float_expression.h"

namespace drywave::ir {

F32 powerOfTwo(F32 x);
F32 binaryLogarithm(F32 x);
/// Of an angle in whole turns; a quarter turn ahead, it is the cosine.
F32 sine(F32 turns, bool quarterAhead);

/// 2^n, which must be a normal number.
template <typename F>
F exactPower(I32 n) {
  const U32 highWord = as<U32>(n + F::bias) << F::fractionBits % 32;
  if constexpr (F::format == Format::F64)
    return as<F>(pack(0, highWord));
  else
    return as<F>(highWord);
}

template <typename F>
F reciprocalRoot(F x) {
  // Two roundings can be 1.5 units off; one Newton step mends that. At zero and infinity there is nothing to mend.
  const F rough = 1.0 / sqrt(x), error = fma(-(x * rough), rough, 1.0);
  return select(isNan(error), rough, fma(rough * 0.5, error, rough));
}

} // namespace drywave::ir
