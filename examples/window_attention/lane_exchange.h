// Three ways for the lanes of a wave to trade values, and a reduction that is built on them. A block is one wave.
#pragma once

constexpr int waveSize = 32;

#ifdef EXCHANGE_LDS
__attribute__((device)) inline float throughSharedMemory(float value, unsigned mask) {
  __attribute__((shared)) float slots[waveSize];
  const unsigned lane = __builtin_amdgcn_workitem_id_x();
  slots[lane] = value;
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup", "local");
  value = slots[lane ^ mask];
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "workgroup", "local");
  return value;
}
#endif

/// The value of the lane whose number differs from this one's in the bit `Mask`.
template <int Mask>
__attribute__((device)) float exchange(float value) {
#if defined(EXCHANGE_LDS)
  return throughSharedMemory(value, Mask);
#elif defined(EXCHANGE_DS)
  // The shared memory's crossbar, without touching the memory.
  constexpr int keepAllBits = 0x1f, xorShift = 10;
  return __builtin_bit_cast(
      float, __builtin_amdgcn_ds_swizzle(__builtin_bit_cast(int, value), Mask << xorShift | keepAllBits));
#elif defined(EXCHANGE_NATIVE)
  // The vector unit itself: DPP within a row of 16 lanes, and a permute between the two rows.
  constexpr int rowXorMask = 0x160;
  const int bits = __builtin_bit_cast(int, value);
  if constexpr (Mask < 16)
    return __builtin_bit_cast(float, __builtin_amdgcn_update_dpp(0, bits, rowXorMask | Mask, 0xf, 0xf, true));
  else
    return __builtin_bit_cast(float, __builtin_amdgcn_permlanex16(0, bits, 0x76543210, 0xfedcba98, true, false));
#else
#error "define EXCHANGE_NATIVE, EXCHANGE_DS or EXCHANGE_LDS"
#endif
}

/// Combines the values of all lanes in a butterfly, which leaves the result in each.
template <int Mask = waveSize / 2, typename Combine>
__attribute__((device)) float reduce(float value, Combine combine) {
  if constexpr (Mask == 0)
    return value;
  else
    return reduce<Mask / 2>(combine(value, exchange<Mask>(value)), combine);
}
