// Conversions, and the floats that exist only as bits: bf16, tf32 and fp8.
#pragma once

#include "floats.h"
#include "integers.h"

namespace ptx {

/// The same value, but the compiler does not know where it came from.
template <typename T>
__device__ T opaque(T a) {
  asm("" : "+v"(a));
  return a;
}

template <Modifiers M, typename T>
__device__ T roundToWhole(T a) {
  a = flushOperand<M>(a);
  if constexpr ((M & Rounding) == Rn)
    a = __builtin_elementwise_roundeven(a);
  else if constexpr ((M & Rounding) == Rz)
    a = __builtin_elementwise_trunc(a);
  else
    a = (M & Rounding) == Rp ? __builtin_elementwise_ceil(a) : __builtin_elementwise_floor(a);
  return finish<M & Sat>(a);
}

/// Clamps to the range of `To`. A NaN gives zero, or the highest bit alone if either type has 64 bits.
template <typename To, Modifiers M, typename From>
__device__ To floatToInteger(From a) {
  using Wide = Choose<sizeof(From) == 8, F64, F32>;
  const Wide whole = (M & Rounding) == Rz ? a : roundToWhole<M & ~Sat>(a);
  const To highestBit = To(1ul << (widthOf<To> - 1));
  if constexpr (sizeof(To) == 8) {
    const Wide end = isSigned<To> ? 0x1p63 : 0x1p64;
    return a != a ? highestBit : whole >= end ? largest<To> : whole <= Wide(smallest<To>) ? smallest<To> : To(whole);
  } else {
    // The hardware's conversion clamps to 32 bits. C++ does not promise that, so the compiler may not see the value.
    const To result = saturate<To>(Choose<isSigned<To>, S32, U32>(opaque(whole)));
    return sizeof(From) == 8 && a != a ? highestBit : result;
  }
}

template <typename To, Modifiers M, typename From>
__device__ To integerToFloat(From a) {
  if constexpr ((M & Rounding) == Rn)
    return finish<M & Sat>(To(a));
  // The leading bits convert exactly, unless they overflow.
  using Bits = Choose<sizeof(From) == 8, U64, U32>;
  constexpr U32 precision = sizeof(To) == 2 ? 11 : sizeof(To) == 4 ? 24 : 53;
  const Bits size = magnitude(a), rest = size & shiftRight(Bits(-1), leadingZeros(size) + precision);
  const To kept = To(size - rest);
  return finish<M & Sat>(redirect<M>(a < 0 ? -kept : kept, __builtin_isinf(kept) ? -1 : rest != 0));
}

/// What Relu and Satfinite do before a conversion whose largest finite result is `limit`. A NaN stays.
template <Modifiers M>
__device__ F32 confine(F32 a, F32 limit) {
  a = rectify<M>(a);
  return (M & Satfinite) != 0 && absolute(a) > limit ? withSignOf(limit, a) : a;
}

/// The nearest `To`. The compiler would merge this with the operation before it, and round once where PTX does twice.
template <typename To, typename From>
__device__ To narrow(From a) {
#ifdef PTX_FAST
  return To(a);
#else
  return To(opaque(a));
#endif
}

template <typename To, Modifiers M = Rn, typename From>
__device__ To floatToFloat(From a) {
  // NVIDIA's GPUs ignore .ftz on the way to f16, which only shows when a denormal is rounded away from zero.
  if constexpr (__is_same(From, F32))
    a = confine<M>(__is_same(To, F16) ? a : flush<M>(a), 65504);
  constexpr Modifiers after = M & (__is_same(To, F32) && !__is_same(From, F16) ? Sat | Ftz : Sat);
  if constexpr (sizeof(To) >= sizeof(From)) {
    return finish<after>(To(a));
  } else if constexpr (__is_same(From, F32) && (M & Rounding) == Rz) {
    return finish<after>(as<F16x2>(__builtin_amdgcn_cvt_pkrtz(a, 0))[0]);
  } else {
    const auto rounded = [](From exact) {
      const To nearest = narrow<To>(exact);
      return redirect<M>(nearest, absolute(exact) - absolute(From(nearest)));
    };
    return finish<after>(flushNearlyNormal<after>(rounded(a), rounded(a + a)));
  }
}

template <Modifiers M>
__device__ F16x2 toF16x2(F32 high, F32 low) {
  if constexpr ((M & Rounding) == Rz)
    return as<F16x2>(__builtin_amdgcn_cvt_pkrtz(confine<M>(low, 65504), confine<M>(high, 65504)));
  return {floatToFloat<F16, M>(low), floatToFloat<F16, M>(high)};
}

__device__ inline F32 fromBf16(U16 a) { return as<F32>(U32(a) << 16); }

template <Modifiers M>
__device__ U16 toBf16(F32 a) {
  a = confine<M>(flush<M>(a), 0x1.fep127f);
  if constexpr ((M & Rounding) == Rn)
    return as<U16>(narrow<__bf16>(a));
  const bool leavesZero = (M & Rounding) == (hasSignBit(a) ? Rm : Rp);
  return a != a ? 0x7fff : (as<U32>(a) + (leavesZero ? 0xffff : 0)) >> 16;
}

template <Modifiers M>
__device__ U32 toBf16x2(F32 high, F32 low) {
  return as<U32>(Vector<U16, 2>{toBf16<M>(low), toBf16<M>(high)});
}

/// `function` of one bf16 from each operand, or of each of two.
template <typename Function, typename T, typename... More>
__device__ T eachBf16(Function function, T first, More... more) {
  const U16 low = function(fromBf16(first), fromBf16(more)...);
  if constexpr (sizeof(T) == 2)
    return low;
  else
    return low | U32(function(fromBf16(first >> 16), fromBf16(more >> 16)...)) << 16;
}

/// Rounding twice does no harm if the first time takes the odd one of the two neighbours.
template <Modifiers M = Rn, typename T>
__device__ T fusedMultiplyAddBf16(T a, T b, T c) {
  const auto function = [](F32 x, F32 y, F32 z) {
    const F32 below = roundedFma<Rm>(x, y, z), above = roundedFma<Rp>(x, y, z);
    return toBf16<M>(as<U32>(below) % 2 != 0 ? below : above);
  };
  return eachBf16(function, a, b, c);
}

template <Modifiers M, typename T>
__device__ T extremeBf16(T a, T b) {
  return eachBf16([](F32 x, F32 y) { return toBf16<Rz>(extreme<M>(x, y)); }, a, b);
}

/// A tie rounds away from zero.
template <Modifiers M = 0>
__device__ U32 toTf32(F32 a) {
  const U32 bits = (as<U32>(a) + (a != a ? 0 : 0x1000)) & ~0x1fffu;
  return (M & Satfinite) != 0 && __builtin_isinf(as<F32>(bits)) ? bits - 0x2000 : bits;
}

/// To E4M3 or E5M2, from a NaN or a value within the format's range.
template <int exponentBits>
__device__ U32 toFp8(F32 a) {
  constexpr int fractionBits = 7 - exponentBits, bias = (1 << (exponentBits - 1)) - 1, dropped = 23 - fractionBits;
  // A sum with `unit` has its last place where a denormal of the format has its own.
  constexpr F32 leastNormal = 2.0f / (1 << bias), unit = leastNormal * (1 << dropped);
  const U32 bits = as<U32>(absolute(a));
  const U32 denormal = as<U32>(absolute(a) + unit) - as<U32>(unit);
  const U32 normal =
      ((bits + (1 << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped) - ((127 - bias) << fractionBits);
  return a != a ? 0x7f : (absolute(a) < leastNormal ? denormal : normal) | U32(hasSignBit(a)) << 7;
}

template <int exponentBits, Modifiers M = 0>
__device__ U16 toFp8x2(F32 high, F32 low) {
  constexpr F32 limit = exponentBits == 4 ? 448 : 57344;
  high = confine<M | Satfinite>(high, limit), low = confine<M | Satfinite>(low, limit);
  // The instructions of gfx942 are for other encodings.
#if defined(__gfx950__) || defined(__GFX12__)
  return exponentBits == 4 ? __builtin_amdgcn_cvt_pk_fp8_f32(low, high, 0, false)
                           : __builtin_amdgcn_cvt_pk_bf8_f32(low, high, 0, false);
#else
  return toFp8<exponentBits>(high) << 8 | toFp8<exponentBits>(low);
#endif
}

/// E5M2 is the upper byte of an f16. E4M3 has no infinity, and a bias that is 8 less.
template <int exponentBits>
__device__ F16 fromFp8(U8 a) {
  if constexpr (exponentBits == 5)
    return as<F16, U16>(a << 8);
  return (a & 0x7f) == 0x7f ? as<F16, U16>(0x7fff) : as<F16, U16>((a & 0x80) << 8 | (a & 0x7f) << 7) * F16(256);
}

template <int exponentBits, Modifiers M = 0>
__device__ F16x2 fromFp8x2(U16 a) {
  return rectify<M>(F16x2{fromFp8<exponentBits>(a), fromFp8<exponentBits>(a >> 8)});
}

} // namespace ptx
