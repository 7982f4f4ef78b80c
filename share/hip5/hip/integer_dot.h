// The old device libraries take every GPU after gfx906 to have its integer dot products, but gfx11 has dropped some.
// LLVM then removes the library's functions without a word, and their callers get garbage.
#pragma once

template <typename Sum, int Count, typename Packed>
__device__ inline Sum __drywave_dot(Packed a, Packed b, Sum sum, bool saturate) {
  constexpr int width = 32 / Count;
  const auto element = [](Packed packed, int i) -> long {
    return static_cast<Sum>(__builtin_bit_cast(unsigned, packed) << (width * i)) >> (32 - width);
  };
  long total = sum;
  for (int i = 0; i < Count; ++i)
    total += element(a, i) * element(b, i);
  // Not from <limits>, which hiprtc lacks.
  constexpr long least = Sum(-1) < 0 ? -(1L << 31) : 0, most = least + (1L << 32) - 1;
  return !saturate ? total : total < least ? least : total > most ? most : total;
}

extern "C" {
__device__ inline int __ockl_sdot2(short2::Native_vec_ a, short2::Native_vec_ b, int sum, bool saturate) {
  return __drywave_dot<int, 2>(a, b, sum, saturate);
}
__device__ inline uint __ockl_udot2(ushort2::Native_vec_ a, ushort2::Native_vec_ b, uint sum, bool saturate) {
  return __drywave_dot<uint, 2>(a, b, sum, saturate);
}
__device__ inline int __ockl_sdot4(char4::Native_vec_ a, char4::Native_vec_ b, int sum, bool saturate) {
  return __drywave_dot<int, 4>(a, b, sum, saturate);
}
__device__ inline int __ockl_sdot8(int a, int b, int sum, bool saturate) {
  return __drywave_dot<int, 8>(a, b, sum, saturate);
}
}
