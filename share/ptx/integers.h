// Integers and bits. Unlike C++, PTX defines a shift by any distance, and lets a division by zero pass.
#pragma once

#include "base.h"

namespace ptx {

template <typename T>
__device__ T lesser(T a, T b) {
  return a < b ? a : b;
}

template <typename T>
__device__ T greater(T a, T b) {
  return a > b ? a : b;
}

template <typename T>
__device__ Unsigned<sizeof(T)> magnitude(T a) {
  return a < 0 ? -Unsigned<sizeof(T)>(a) : a;
}

template <typename T>
__device__ Unsigned<sizeof(T)> distance(T a, T b) {
  return Unsigned<sizeof(T)>(greater(a, b)) - lesser(a, b);
}

/// A half rounds away from zero.
__device__ inline S64 average(S64 a, S64 b) { return (a + b + (a + b >= 0)) >> 1; }

template <typename T>
constexpr T largest = Unsigned<sizeof(T)>(-1) >> isSigned<T>;

template <typename T>
constexpr T smallest = isSigned<T> ? T(~largest<T>) : T(0);

/// The value of `To` that is nearest to `a`.
template <typename To, typename From>
__device__ To saturate(From a) {
  if constexpr (isSigned<From> && (!isSigned<To> || sizeof(To) < sizeof(From)))
    a = greater(a, From(smallest<To>));
  if constexpr (U128(largest<To>) < U128(largest<From>))
    a = lesser(a, From(largest<To>));
  return To(a);
}

__device__ inline S32 addSaturated(S32 a, S32 b) { return __builtin_elementwise_add_sat(a, b); }

__device__ inline S32 subtractSaturated(S32 a, S32 b) { return __builtin_elementwise_sub_sat(a, b); }

template <typename T>
__device__ T multiplyHigh(T a, T b) {
  using Wide = Unsigned<2 * sizeof(T)>;
  return T(Wide(a) * Wide(b) >> widthOf<T>);
}

/// A divisor of zero gives all ones, as on NVIDIA's GPUs.
template <typename T>
__device__ T quotientOf(T a, T b) {
  const Unsigned<sizeof(T)> quotient = magnitude(a) / magnitude(b == 0 ? T(1) : b);
  return b == 0 ? T(-1) : (a < 0) != (b < 0) ? T(-quotient) : T(quotient);
}

template <typename T>
__device__ T remainderOf(T a, T b) {
  const Unsigned<sizeof(T)> remainder = magnitude(a) % magnitude(b == 0 ? T(1) : b);
  return b == 0 ? T(-1) : a < 0 ? T(-remainder) : T(remainder);
}

/// The sum, and the carry out of it.
template <typename T>
__device__ Pair<T, bool> addWithCarry(T a, T b, bool carry) {
  T sum;
  const bool overflows = __builtin_add_overflow(a, b, &sum);
  const bool overflowsByCarry = __builtin_add_overflow(sum, T(carry), &sum);
  return {sum, overflows != overflowsByCarry};
}

/// NVIDIA's flag holds the opposite of a borrow, which shows when additions and subtractions share it.
template <typename T>
__device__ Pair<T, bool> subtractWithCarry(T a, T b, bool carry) {
  T difference;
  const bool overflows = __builtin_sub_overflow(a, b, &difference);
  const bool overflowsByBorrow = __builtin_sub_overflow(difference, T(!carry), &difference);
  return {difference, overflows == overflowsByBorrow};
}

template <typename T>
__device__ T shiftLeft(T a, U32 distance) {
  return distance < widthOf<T> ? T(Unsigned<sizeof(T)>(a) << distance) : T(0);
}

template <typename T>
__device__ T shiftRight(T a, U32 distance) {
  if constexpr (isSigned<T>)
    return a >> lesser(distance, widthOf<T> - 1);
  else
    return distance < widthOf<T> ? T(a >> distance) : T(0);
}

/// The video instructions keep 34 bits.
__device__ inline S64 shiftLeft34(S64 a, U32 distance) { return S64(U64(a) << distance << 30) >> 30; }

template <Modifiers M>
__device__ U32 bitCount(U32 count) {
  return (M & Clamp) != 0 ? lesser(count, 32u) : count % 32;
}

/// The upper word of high:low, shifted left.
template <Modifiers M>
__device__ U32 funnelLeft(U32 low, U32 high, U32 distance) {
  const U32 count = distance % 32;
  return bitCount<M>(distance) == 32 ? low : count == 0 ? high : high << count | low >> (32 - count);
}

/// The lower word of high:low, shifted right.
template <Modifiers M>
__device__ U32 funnelRight(U32 low, U32 high, U32 distance) {
  const U32 count = distance % 32;
  return bitCount<M>(distance) == 32 ? high : count == 0 ? low : low >> count | high << (32 - count);
}

template <typename T>
__device__ T fieldMask(U32 position, U32 length) {
  return shiftLeft(T(~shiftLeft(T(-1), length)), position);
}

/// A signed field is extended with its sign.
template <typename T>
__device__ T extractField(T a, U32 position, U32 length) {
  const T field = shiftRight(a, position);
  if constexpr (!isSigned<T>)
    return field & fieldMask<T>(0, length);
  const U32 spare = widthOf<T> - lesser(length, widthOf<T>);
  return length == 0 ? T(0) : shiftRight(shiftLeft(field, spare), spare);
}

template <typename T>
__device__ T insertField(T field, T into, U32 position, U32 length) {
  const T mask = fieldMask<T>(position, length);
  return (into & ~mask) | (shiftLeft(field, position) & mask);
}

/// 32 bits of the 48-bit product of the operands' lower 24.
template <Modifiers M, typename T>
__device__ T multiply24(T a, T b) {
  return T(S64(extractField(a, 0, 24)) * extractField(b, 0, 24) >> ((M & Hi) != 0 ? 16 : 0));
}

template <typename T>
__device__ U32 leadingZeros(T a) {
  return __builtin_clzg(a, int(widthOf<T>));
}

/// How far to shift left until the highest bit that is not a sign is the first; all ones if there is none.
template <typename T>
__device__ U32 shiftToHighestBit(T a) {
  const Unsigned<sizeof(T)> bits = a < 0 ? ~a : a;
  return bits == 0 ? ~0u : leadingZeros(bits);
}

template <typename T>
__device__ U32 highestBit(T a) {
  const U32 shift = shiftToHighestBit(a);
  return shift == ~0u ? shift : widthOf<T> - 1 - shift;
}

/// The place of the |n|th set bit from `start` on, upwards or downwards by the sign of n; all ones if there is none.
__device__ inline U32 nthSetBit(U32 bits, U32 start, S32 n) {
  if (n == 0)
    return extractField(bits, start, 1) != 0 ? start : ~0u;
  U32 left = magnitude(n);
  for (U32 place = start; place < 32; place += n > 0 ? 1 : -1)
    if ((bits >> place & 1) != 0 && --left == 0)
      return place;
  return ~0u;
}

/// Each bit of the result is the one of `table` that the bits of a, b and c number.
template <U32 table>
__device__ U32 lookUpBits(U32 a, U32 b, U32 c) {
  const auto choose = [](U32 mask, U32 ifSet, U32 ifClear) { return (mask & ifSet) | (~mask & ifClear); };
  const auto byC = [&](U32 first) { return choose(c, -(table >> (first + 1) & 1), -(table >> first & 1)); };
  return choose(a, choose(b, byC(6), byC(4)), choose(b, byC(2), byC(0)));
}

/// Each digit of `selector` picks a byte of high:low. With 8 added, it picks eight copies of that byte's sign.
__device__ inline U32 permuteBytes(U32 low, U32 high, U32 selector) {
  const U32 pairs = (selector & 0xff) | (selector & 0xff00) << 8;
  const U32 digits = (pairs | pairs << 4) & 0x0f0f0f0f;
  const U32 bytes = __builtin_amdgcn_perm(high, low, digits & 0x07070707);
  const U32 wantsSign = digits >> 3 & 0x01010101;
  return (bytes & ~(wantsSign * 0xff)) | (bytes >> 7 & wantsSign) * 0xff;
}

template <U64 selectors>
__device__ U32 permuteInMode(U32 low, U32 high, U32 index) {
  return permuteBytes(low, high, U32(selectors >> index % 4 * 16) & 0x7777);
}

/// `sum` plus the products of the four pairs of bytes.
template <typename A, typename B>
__device__ U32 dot4(A a, B b, U32 sum) {
#if __has_builtin(__builtin_amdgcn_sudot4)
  return __builtin_amdgcn_sudot4(isSigned<A>, a, isSigned<B>, b, sum, false);
#elif __has_builtin(__builtin_amdgcn_sdot4)
  if constexpr (isSigned<A> == isSigned<B>)
    return isSigned<A> ? __builtin_amdgcn_sdot4(a, b, sum, false) : __builtin_amdgcn_udot4(a, b, sum, false);
#endif
  for (U32 place = 0; place < 32; place += 8)
    sum += U32(extractField(a, place, 8)) * U32(extractField(b, place, 8));
  return sum;
}

/// `sum` plus the products of the halves of `a` with two bytes of `b`.
template <Modifiers M, typename A, typename B>
__device__ U32 dot2(A a, B b, U32 sum) {
  for (U32 i = 0; i < 2; ++i)
    sum += U32(extractField(a, 16 * i, 16)) * U32(extractField(b, 8 * i + ((M & Hi) != 0 ? 16 : 0), 8));
  return sum;
}

/// rest:a:b, with a and b each clamped to `width` bits that are signed as `T` is.
template <typename T, U32 width>
__device__ U32 packSaturated(S32 a, S32 b, U32 rest) {
  const auto narrow = [](S32 value) {
    const S32 most = (1 << (width - isSigned<T>)) - 1;
    return U32(lesser(greater(value, isSigned<T> ? ~most : 0), most)) & fieldMask<U32>(0, width);
  };
  return shiftLeft(rest, 2 * width) | narrow(a) << width | narrow(b);
}

} // namespace ptx
