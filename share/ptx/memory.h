// Generic addresses, and the accesses that other threads may observe.
#pragma once

#include "floats.h"
#include "integers.h"

namespace ptx {

/// Shared and local memory appear in generic addresses through windows.
template <Space space>
__device__ U64 toGeneric(U32 address) {
  __builtin_assume(address != ~0u); // That is the null pointer, for which the conversion would test.
  return (U64)(U8*)at<space>(address).address;
}

/// A window starts at a multiple of 2^32.
template <Space space>
__device__ U32 fromGeneric(U64 address) {
  return U32(address);
}

template <Space space>
__device__ bool isIn(U64 address) {
  const bool isShared = __builtin_amdgcn_is_shared((void*)address),
             isLocal = __builtin_amdgcn_is_private((void*)address);
  return space == Shared ? isShared : space == Local ? isLocal : !isShared && !isLocal;
}

enum Order {
  Relaxed = __ATOMIC_RELAXED,
  Acquire = __ATOMIC_ACQUIRE,
  Release = __ATOMIC_RELEASE,
  AcqRel = __ATOMIC_ACQ_REL,
  Sequential = __ATOMIC_SEQ_CST,
  Volatile,
};

enum Scope { Cta = __MEMORY_SCOPE_WRKGRP, Gpu = __MEMORY_SCOPE_DEVICE, Sys = __MEMORY_SCOPE_SYSTEM };

template <Order order, Scope scope>
__device__ void fence() {
  __scoped_atomic_thread_fence(order, scope);
}

/// Atomics have 8 bytes at most. A volatile access is one instruction too, and passes every cache.
template <typename T, Order order, Scope scope = Sys, Space space>
__device__ T loadOrdered(Pointer<space> from) {
  if constexpr (order != Volatile && sizeof(T) <= 8) {
    return as<T, Unsigned<sizeof(T)>>(__scoped_atomic_load_n(pointerTo<Unsigned<sizeof(T)>>(from), order, scope));
  } else {
    const T value = pointerTo<volatile Cell<T>>(from)->value;
    if constexpr (order == Acquire)
      fence<order, scope>();
    return value;
  }
}

template <Order order, Scope scope = Sys, typename T, Space space>
__device__ void storeOrdered(Pointer<space> to, T value) {
  if constexpr (order != Volatile && sizeof(T) <= 8) {
    __scoped_atomic_store_n(pointerTo<Unsigned<sizeof(T)>>(to), as<Unsigned<sizeof(T)>>(value), order, scope);
  } else {
    if constexpr (order == Release)
      fence<order, scope>();
    pointerTo<volatile Cell<T>>(to)->value = value;
  }
}

// Each atomic returns what the memory held before.
template <Order order, Scope scope, typename T, Space space>
__device__ T atomCas(Pointer<space> place, T expected, T value) {
  constexpr Order ifUnequal = order == AcqRel ? Acquire : order == Release ? Relaxed : order;
  __scoped_atomic_compare_exchange_n(pointerTo<T>(place), &expected, value, false, order, ifUnequal, scope);
  return expected;
}

/// For what no instruction does: replaces the value with `function` of it.
template <typename T, Order order, Scope scope, Space space, typename Function>
__device__ T atomUpdate(Pointer<space> place, Function function) {
  using Bits = Unsigned<sizeof(T)>;
  Bits seen = loadOrdered<Bits, Relaxed, scope>(place), expected;
  do {
    expected = seen;
    seen = atomCas<order, scope>(place, expected, as<Bits, T>(function(as<T>(expected))));
  } while (seen != expected);
  return as<T>(seen);
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomAdd(Pointer<space> place, T value) {
  if constexpr (__is_same(T, F32) && space != Shared) {
    // In global memory NVIDIA flushes denormals. From this size on, an addend neither feels one nor can leave one.
    if (absolute(value) < 0x1p-100f && (space == Global || isIn<Global>((U64)place.address)))
      return atomUpdate<T, order, scope>(place, [=](T old) { return add<Ftz>(old, value); });
  }
  // LLVM 22 can expand the add of one f16 into a loop that never reads again, and so loses other threads' sums.
  if constexpr (__is_same(T, F16) || __is_same(T, F16x2))
    return atomUpdate<T, order, scope>(place, [=](T old) { return old + value; });
  else
    return __scoped_atomic_fetch_add(pointerTo<T>(place), value, order, scope);
}

/// Counts from 0 to `limit`, and again.
template <Order order, Scope scope, Space space>
__device__ U32 atomInc(Pointer<space> place, U32 limit) {
#if __has_builtin(__scoped_atomic_fetch_uinc)
  return __scoped_atomic_fetch_uinc(pointerTo<U32>(place), limit, order, scope);
#else
  return atomUpdate<U32, order, scope>(place, [=](U32 old) { return old < limit ? old + 1 : 0; });
#endif
}

/// Counts from `limit` to 0, and again.
template <Order order, Scope scope, Space space>
__device__ U32 atomDec(Pointer<space> place, U32 limit) {
#if __has_builtin(__scoped_atomic_fetch_udec)
  return __scoped_atomic_fetch_udec(pointerTo<U32>(place), limit, order, scope);
#else
  return atomUpdate<U32, order, scope>(place, [=](U32 old) { return lesser(old - 1, limit); });
#endif
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomExch(Pointer<space> place, T value) {
  return __scoped_atomic_exchange_n(pointerTo<T>(place), value, order, scope);
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomAnd(Pointer<space> place, T value) {
  return __scoped_atomic_fetch_and(pointerTo<T>(place), value, order, scope);
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomOr(Pointer<space> place, T value) {
  return __scoped_atomic_fetch_or(pointerTo<T>(place), value, order, scope);
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomXor(Pointer<space> place, T value) {
  return __scoped_atomic_fetch_xor(pointerTo<T>(place), value, order, scope);
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomMin(Pointer<space> place, T value) {
  return __scoped_atomic_fetch_min(pointerTo<T>(place), value, order, scope);
}

template <Order order, Scope scope, typename T, Space space>
__device__ T atomMax(Pointer<space> place, T value) {
  return __scoped_atomic_fetch_max(pointerTo<T>(place), value, order, scope);
}

} // namespace ptx
