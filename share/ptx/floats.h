// Floating-point arithmetic. PTX gives each instruction its own rounding and its own way with denormals, where an AMD
// wave has one mode for all. The wave stays in the mode that the compiler assumes, and the exceptions are made here.
#pragma once

#include "base.h"

namespace ptx {

template <typename T>
__device__ T absolute(T a) {
  return __builtin_elementwise_abs(a);
}

template <typename T>
__device__ T withSignOf(T magnitude, T sign) {
  return __builtin_elementwise_copysign(magnitude, sign);
}

template <typename T>
__device__ bool hasSignBit(T a) {
  return as<Unsigned<sizeof(T)>>(a) >> (widthOf<T> - 1) != 0;
}

/// A NaN loses against a number, and -0 is less than +0.
template <Modifiers M, typename T>
__device__ T extremeNumber(T a, T b) {
#if __has_builtin(__builtin_elementwise_minimumnum)
  return (M & Greatest) != 0 ? __builtin_elementwise_maximumnum(a, b) : __builtin_elementwise_minimumnum(a, b);
#else
  return (M & Greatest) != 0 ? __builtin_elementwise_max(a, b) : __builtin_elementwise_min(a, b);
#endif
}

/// PTX_FLUSHED says that the wave flushes f32 denormals anyway, as it does under -fgpu-flush-denormals-to-zero.
template <typename T>
constexpr bool isFlushedByHardware =
#ifdef PTX_FLUSHED
    __is_same(T, F32);
#else
    false;
#endif

/// Under Ftz, a denormal becomes a zero of its sign.
template <Modifiers M, typename T>
__device__ T flush(T a) {
  if constexpr ((M & Ftz) == 0)
    return a;
  else if constexpr (isFlushedByHardware<T>)
    return __builtin_canonicalizef(a);
  else if constexpr (__is_same(T, F16x2))
    return {flush<M>(a[0]), flush<M>(a[1])};
  else
    return __builtin_issubnormal(a) ? withSignOf(T(0), a) : a;
}

/// The same for what goes straight into an arithmetic instruction.
template <Modifiers M, typename T>
__device__ T flushOperand(T a) {
  return isFlushedByHardware<T> ? a : flush<M>(a);
}

/// NVIDIA rounds as if exponents had no limit, and flushes afterwards. So a result just short of the least normal
/// number becomes zero, even where the denormals' coarser rounding has led up to that number. `doubled` is the result
/// for operands that make it twice as large, which tells. PTX_FAST saves these instructions.
template <Modifiers M, typename T>
__device__ T flushNearlyNormal(T result, T doubled) {
#ifndef PTX_FAST
  if constexpr ((M & Ftz) != 0 && __is_same(T, F16x2))
    return {flushNearlyNormal<M>(result[0], doubled[0]), flushNearlyNormal<M>(result[1], doubled[1])};
  else if constexpr ((M & Ftz) != 0)
    return absolute(doubled) < T(sizeof(T) == 2 ? 0x1p-13 : 0x1p-125) ? withSignOf(T(0), result) : result;
#endif
  return result;
}

/// A NaN stays.
template <Modifiers M, typename T>
__device__ T rectify(T a) {
  if constexpr (__is_same(T, F16x2))
    return {rectify<M>(a[0]), rectify<M>(a[1])};
  else
    return (M & Relu) != 0 && a <= 0 ? T(0) : a;
}

/// What Ftz, Sat and Relu do to a result.
template <Modifiers M, typename T>
__device__ T finish(T a) {
  if constexpr ((M & Sat) != 0)
    a = extremeNumber<Least>(extremeNumber<Greatest>(a, T(0)), T(1));
  return rectify<M>(flush<M>(a));
}

// The compiler cannot be told of another rounding, so one piece of assembly sets it, uses it and sets it back. Nor does
// it look for hazards in there, hence the waits.
#if defined(__GFX9__)
#define PTX_ROUNDED(instruction)                                                                                       \
  "s_nop 1\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), %4\n " instruction                                           \
  "\n s_nop 0\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0\n s_nop 1"
#elif defined(__GFX11__)
#define PTX_ROUNDED(instruction) "s_round_mode %4\n s_waitcnt_depctr 0xfff\n " instruction "\n s_round_mode 0"
#else
#define PTX_ROUNDED(instruction) "s_round_mode %4\n " instruction "\n s_round_mode 0"
#endif
/// a * b + c, rounded once.
template <Modifiers M, typename T>
__device__ T roundedFma(T a, T b, T c) {
  if constexpr ((M & Rounding) == Rn)
    return __builtin_elementwise_fma(a, b, c);
#ifdef __HIP_DEVICE_COMPILE__
  constexpr int mode = (M & Rounding) * 5; // For f32, and for f64.
  if constexpr (__is_same(T, F32))
    asm(PTX_ROUNDED("v_fma_f32 %0, %1, %2, %3") : "=v"(a) : "v"(a), "v"(b), "v"(c), "n"(mode));
  else if constexpr (__is_same(T, F64))
    asm(PTX_ROUNDED("v_fma_f64 %0, %1, %2, %3") : "=v"(a) : "v"(a), "v"(b), "v"(c), "n"(mode));
#endif
  return a;
}

template <Modifiers M = Rn, typename T>
__device__ T fusedMultiplyAdd(T a, T b, T c) {
  a = flushOperand<M>(a), b = flushOperand<M>(b), c = flushOperand<M>(c);
  return finish<M>(flushNearlyNormal<M>(roundedFma<M>(a, b, c), roundedFma<M>(a + a, b, c + c)));
}

template <Modifiers M = Rn, typename T>
__device__ T add(T a, T b) {
  a = flushOperand<M>(a), b = flushOperand<M>(b);
  return finish<M>((M & Rounding) == Rn ? a + b : roundedFma<M>(a, T(1), b));
}

template <Modifiers M = Rn, typename T>
__device__ T multiply(T a, T b) {
  if constexpr ((M & Rounding) != Rn) // Adding this zero changes no product, not even a zero's sign.
    return fusedMultiplyAdd<M>(a, b, (M & Rounding) == Rm ? T(0.0) : T(-0.0));
  a = flushOperand<M>(a), b = flushOperand<M>(b);
  return finish<M>(flushNearlyNormal<M>(a * b, (a + a) * b));
}

/// A directed rounding, from either neighbour of the exact result. `excess` has the sign of |exact| - |neighbour|, and
/// is zero or a NaN if the two are equal. Floats of one sign are ordered as their bits are, up to infinity.
template <Modifiers M, typename T, typename Excess>
__device__ T redirect(T neighbour, Excess excess) {
  const bool leavesZero = (M & Rounding) == (hasSignBit(neighbour) ? Rm : Rp);
  const int step = (M & Rounding) == Rn ? 0 : leavesZero ? excess > 0 : -(excess < 0);
  return as<T, Unsigned<sizeof(T)>>(as<Unsigned<sizeof(T)>>(neighbour) + step);
}

/// a = first * 2^second, with |first| in [0.5, 1). Zero, infinity and NaN stay as they are.
template <typename T>
__device__ Pair<T, S32> decompose(T a) {
  if constexpr (__is_same(T, F32))
    return {__builtin_amdgcn_frexp_mantf(a), __builtin_amdgcn_frexp_expf(a)};
  else
    return {__builtin_amdgcn_frexp_mant(a), __builtin_amdgcn_frexp_exp(a)};
}

/// a * 2^exponent
template <typename T>
__device__ T scaled(T a, S32 exponent) {
  if constexpr (__is_same(T, F32))
    return __builtin_ldexpf(a, exponent);
  else
    return __builtin_ldexp(a, exponent);
}

/// The remainder says which way the quotient was rounded. It is taken near 1, where it cannot underflow.
template <Modifiers M, typename T>
__device__ T divide(T a, T b) {
  a = flushOperand<M>(a), b = flushOperand<M>(b);
  const T quotient = a / b;
  if ((M & Ftz) != 0 && absolute(a) * T(0x1p126) < absolute(b)) // No quotient rounds up to the least normal number.
    return withSignOf(T(0), quotient);
  if constexpr ((M & Rounding) == Rn)
    return quotient;
  const auto [top, topExponent] = decompose(absolute(a));
  const auto [bottom, bottomExponent] = decompose(absolute(b));
  const T ratio = scaled(absolute(quotient), bottomExponent - topExponent);
  return redirect<M>(quotient, roundedFma<Rn>(-ratio, bottom, top));
}

template <Modifiers M, typename T>
__device__ T squareRoot(T a) {
  a = flush<M>(a);
  const T root = __builtin_elementwise_sqrt(a);
  if constexpr ((M & Rounding) == Rn)
    return root;
  const S32 exponent = decompose(root).second;
  const T factor = scaled(root, -exponent);
  return redirect<M>(root, roundedFma<Rn>(-factor, factor, scaled(a, -2 * exponent)));
}

/// min and max.
template <Modifiers M, typename T>
__device__ T extreme(T a, T b) {
  if constexpr (__is_same(T, F16x2) && (M & (NaN | Xorsign)) != 0) {
    return {extreme<M>(a[0], b[0]), extreme<M>(a[1], b[1])};
  } else if constexpr ((M & Xorsign) != 0) {
    const T size = extreme<M & ~Xorsign>(absolute(a), absolute(b));
    return hasSignBit(a) != hasSignBit(b) && size == size ? -size : size;
  } else if constexpr ((M & NaN) != 0) {
    return __builtin_isunordered(a, b) ? as<T, Unsigned<sizeof(T)>>(Unsigned<sizeof(T)>(-1) >> 1)
                                       : extreme<M & ~NaN>(a, b);
  } else {
    return flush<M>(extremeNumber<M>(a, b));
  }
}

// The hardware's approximations are good to one unit in the last place, and take denormals for zero.
template <Modifiers M = Rn>
__device__ F32 approximateReciprocal(F32 a) {
  if constexpr ((M & Ftz) != 0)
    return __builtin_amdgcn_rcpf(a);
  const auto [fraction, exponent] = decompose(a);
  return scaled(__builtin_amdgcn_rcpf(fraction), -exponent);
}

template <Modifiers M = Rn>
__device__ F32 approximateQuotient(F32 a, F32 b) {
  const F32 factor = (M & Ftz) == 0 && absolute(b) < 0x1p-126f ? 0x1p24f : 1;
  return flush<M>(flushOperand<M>(a) * factor * __builtin_amdgcn_rcpf(b * factor));
}

template <Modifiers M = Rn>
__device__ F32 approximateRoot(F32 a) {
  const S32 half = (M & Ftz) == 0 && a < 0x1p-126f ? 16 : 0;
  return scaled(__builtin_amdgcn_sqrtf(scaled(a, 2 * half)), -half);
}

template <Modifiers M = Rn>
__device__ F32 approximateReciprocalRoot(F32 a) {
  const S32 half = (M & Ftz) == 0 && a < 0x1p-126f ? 16 : 0;
  return scaled(__builtin_amdgcn_rsqf(scaled(a, 2 * half)), half);
}

/// The rough f64 approximations see only the upper words of their operand and result.
__device__ inline F64 upperWord(F64 a) { return flush<Ftz>(as<F64>(as<U64>(a) & 0xffffffff00000000)); }

__device__ inline F32 turnsOf(F32 radians) { return radians * 0.15915494309189535f; }

template <Modifiers M = Rn>
__device__ F32 approximateSine(F32 a) {
  return flush<M>(__builtin_amdgcn_sinf(turnsOf(a)));
}

template <typename T>
__device__ T approximateTanh(T a) {
  if constexpr (__is_same(T, F16x2)) {
    return {approximateTanh(a[0]), approximateTanh(a[1])};
  } else {
    const F32 size = absolute(F32(a));
    const F32 result = 1 - 2 * __builtin_amdgcn_rcpf(__builtin_amdgcn_exp2f(size * 2.8853900817779268f) + 1);
    return size < 0x1p-7f ? a : withSignOf(T(result), a);
  }
}

} // namespace ptx
