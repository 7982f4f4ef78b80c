// Formulas that several families share. Scalar floats and the matrix family use them too.
#pragma once

#include "lift/vector/types.h"

#include <limits>

namespace drywave::lift {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

template <typename F>
inline constexpr uint64_t signBit = uint64_t{1} << (F::width - 1);
template <typename F>
inline constexpr uint64_t quietBit = uint64_t{1} << (F::fractionBits - 1);
template <typename F>
inline constexpr uint64_t infinityBits = signBit<F> - 2 * quietBit<F>;

/// Two to the power of `exponent`, which must give a normal double.
constexpr double powerOfTwo(int exponent) { return std::bit_cast<double>(uint64_t(exponent + 1023) << 52); }

template <typename F>
inline constexpr double leastNormal = powerOfTwo(1 - F::bias);

template <typename T>
T clamp(T x, auto least, auto most) {
  return min(max(x, least), most);
}

/// The nearest 32-bit value.
inline U32 saturate(U64 x) { return low(min(x, UINT32_MAX)); }
inline I32 saturate(I64 x) { return as<I32>(low(as<U64>(clamp(x, INT32_MIN, INT32_MAX)))); }

template <typename T>
T addSaturating(T a, T b) {
  if constexpr (T::isSigned)
    return saturate(widen(a) + widen(b));
  else
    return min(a, ~b) + b;
}

/// The low halves of two values, side by side.
inline U32 packHalves(U32 lowHalf, U32 highHalf) { return (lowHalf & 0xffff) | (highHalf << 16); }

template <typename F>
typename F::Bits magnitudeBits(F x) {
  return x.bits() & (signBit<F> - 1);
}

/// The biased exponent field.
template <typename F>
I32 exponentField(F x) {
  if constexpr (F::width == 64)
    return as<I32>(field(high(x.bits()), F::fractionBits - 32, F::exponentBits));
  else
    return as<I32>(field(x.bits(), F::fractionBits, F::exponentBits));
}

template <typename F>
F copySign(F magnitude, F sign) {
  return as<F>(magnitudeBits(magnitude) | (sign.bits() & signBit<F>));
}

/// For a result that is only chosen or moved: no arithmetic has applied MODE to it.
template <typename F>
F flushedByMode(F x) {
  const ir::FloatMode& mode = x.builder->mode(F::format);
  return mode.flushInputs || mode.flushResult ? flush(x) : x;
}

template <typename F>
Bool isFinite(F x) {
  return abs(x) < infinity;
}

template <typename F>
Bool eitherIsNan(F a, F b) {
  return isNan(a) | isNan(b);
}

/// With the quiet bit flipped, the signalling NaNs are the largest magnitudes. The simplifier knows this shape, and
/// that no computed float signals.
template <typename F>
Bool signals(F x) {
  return (magnitudeBits(x) ^ quietBit<F>) > (infinityBits<F> | quietBit<F>);
}

/// Whether a signalling NaN changes a min or max. Compilers pass one value twice to quieten it, and then this folds.
template <typename F>
Bool eitherSignals(F a, F b) {
  return (signals(a) | signals(b)) & (a.bits() != b.bits());
}

/// Whether MODE's IEEE bit is set, on a generation that still has it.
inline bool inIeeeMode(const Lifter& lifter) {
  return lifter.target().generation < target::Generation::Gfx12 && lifter.state().ieee();
}

// The min and max of every generation: a number wins over a NaN, except over a signalling one in IEEE mode.
template <typename F>
F minNumber(F a, F b, bool ieeeMode) {
  return ieeeMode ? select(eitherSignals(a, b), notANumber, min(a, b)) : min(a, b);
}
template <typename F>
F maxNumber(F a, F b, bool ieeeMode) {
  return ieeeMode ? select(eitherSignals(a, b), notANumber, max(a, b)) : max(a, b);
}

// Those of IEEE 754-2019, in which any NaN wins.
template <typename F>
F minimum(F a, F b) {
  return select(eitherIsNan(a, b), notANumber, min(a, b));
}
template <typename F>
F maximum(F a, F b) {
  return select(eitherIsNan(a, b), notANumber, max(a, b));
}

/// Two halves in one dword, whatever MODE says about rounding.
inline U32 packRounded(F32 lowHalf, F32 highHalf, ir::Rounding rounding) {
  ir::ModeScope mode(*lowHalf.builder);
  mode.round(rounding);
  return packHalves(convert<F16>(lowHalf).bits(), convert<F16>(highHalf).bits());
}

/// The bf16 in the low half of `bits`.
inline F32 fromBf16(U32 bits) { return as<F32>(bits << 16); }

/// The bits of the nearest bf16, ties to even. Denormals are kept.
inline U32 toBf16(F32 x) {
  U32 bits = x.bits();
  return select(isNan(x), (bits >> 16) | 0x40, (bits + 0x7fff + field(bits, 16, 1)) >> 16);
}

} // namespace drywave::lift
