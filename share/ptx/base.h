// What PTX's instructions compute, as HIP that needs no other header.
#pragma once

#ifndef __device__
#define __device__ __attribute__((device, nodebug))
#define __global__ __attribute__((global))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#endif

namespace ptx {

using U8 = unsigned char;
using U16 = unsigned short;
using U32 = unsigned;
using U64 = unsigned long;
using U128 = unsigned __int128;
using S8 = signed char;
using S16 = short;
using S32 = int;
using S64 = long;
using F16 = _Float16;
using F32 = float;
using F64 = double;
template <typename T, int length>
using Vector = T __attribute__((ext_vector_type(length)));
using F16x2 = Vector<F16, 2>;

/// The same bits as another type.
template <typename To, typename From>
__device__ To as(From value) {
  return __builtin_bit_cast(To, value);
}

template <bool condition, typename IfTrue, typename IfFalse>
struct Choice {
  using Type = IfTrue;
};
template <typename IfTrue, typename IfFalse>
struct Choice<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};

template <bool condition, typename IfTrue, typename IfFalse>
using Choose = typename Choice<condition, IfTrue, IfFalse>::Type;

/// The unsigned integer of that many bytes.
template <int size>
using Unsigned = Choose<size == 1, U8, Choose<size == 2, U16, Choose<size == 4, U32, Choose<size == 8, U64, U128>>>>;

template <typename T>
constexpr U32 widthOf = sizeof(T) * 8;

template <typename T>
constexpr bool isSigned = T(-1) < T(0);

/// The two results of an instruction.
template <typename First, typename Second = First>
struct Pair {
  First first;
  Second second;
};

/// A structure or an array, of which PTX knows only the size.
template <U64 size, U64 alignment>
struct alignas(alignment) Bytes {
  U8 bytes[size];
};

/// An instruction's modifiers, joined by "|".
using Modifiers = U32;
enum : Modifiers {
  Rn = 0,   ///< Round to the nearest, and a tie to even,
  Rp = 1,   ///< up,
  Rm = 2,   ///< down,
  Rz = 3,   ///< or towards zero.
  Rni = Rn, ///< The same four, to a whole number.
  Rpi = Rp,
  Rmi = Rm,
  Rzi = Rz,
  Rounding = 3,       ///< The bits that say which.
  Ftz = 1 << 2,       ///< Denormal inputs and results become zero, and keep their sign.
  Sat = 1 << 3,       ///< Clamp an integer to its type's range, and a float to [0, 1].
  Satfinite = 1 << 4, ///< Clamp to the largest finite number.
  Relu = 1 << 5,      ///< A negative result becomes zero.
  NaN = 1 << 6,       ///< A NaN wins over a number.
  Xorsign = 1 << 7,   ///< Compare magnitudes, and multiply the signs.
  Wrap = 0,           ///< Take a count modulo 32,
  Clamp = 1 << 8,     ///< or limit it to 32.
  Lo = 0,             ///< The lower half,
  Hi = 1 << 9,        ///< or the upper.
  Least = 0,          ///< The lesser of two numbers,
  Greatest = 1 << 10, ///< or the greater.
};

/// PTX's state spaces, by the numbers of the address spaces that stand for them.
enum Space { Generic = 0, Global = 1, Shared = 3, Constant = 4, Local = 5 };

template <Space space>
struct Pointer {
  /// A `T` in this state space.
  template <typename T>
  using To = T __attribute__((address_space(space)));

  To<U8>* address;
};

/// The place [base + offset].
template <Space space>
__device__ Pointer<space> at(Unsigned<space == Shared || space == Local ? 4 : 8> base, S32 offset = 0) {
  return {(typename Pointer<space>::template To<U8>*)U64(base) + offset};
}

/// The address of a variable within its state space.
template <Space space, typename T>
__device__ U64 addressOf(T& variable) {
  return (U64)(typename Pointer<space>::template To<U8>*)(U8*)&variable;
}

template <typename T, Space space>
__device__ auto* pointerTo(Pointer<space> place) {
#ifdef PTX_CHECK_ALIGNMENT
  if ((U64)place.address % alignof(T) != 0)
    __builtin_trap();
#endif
  return (typename Pointer<space>::template To<T>*)place.address;
}

/// PTX may read what it wrote as any other type.
template <typename T>
struct __attribute__((may_alias)) Cell {
  T value;
};

template <typename T, Space space>
__device__ T load(Pointer<space> from) {
  return pointerTo<Cell<T>>(from)->value;
}

template <typename T, Space space>
__device__ void store(Pointer<space> to, T value) {
  pointerTo<Cell<T>>(to)->value = value;
}

[[noreturn]] __device__ inline void trap() {
#if defined(__GFX11__)
  // LLVM 22 expands its own trap only once in a function for these targets, and fails on a second.
  asm volatile("s_trap 2");
  __builtin_amdgcn_endpgm();
#else
  __builtin_trap();
#endif
}

} // namespace ptx
