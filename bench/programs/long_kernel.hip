// Prints the seconds of the first launch of a kernel with a little over 5,000 instructions.
#include "timing.h"

constexpr int threads = 256, rounds = 182, words = 8;

__host__ __device__ __forceinline__ unsigned scramble(const unsigned* table, unsigned thread) {
  unsigned state[words];
  for (int i = 0; i < words; ++i)
    state[i] = table[(thread + i) % threads];
#pragma unroll
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < words; ++i)
      state[i] = (state[i] ^ state[(i + 1) % words] >> (round % 13 + 3)) * 0x9e3779b1 + state[(i + 5) % words];
    state[round % words] += table[state[(round + 3) % words] % threads];
  }
  return state[0];
}

__global__ void scrambleAll(const unsigned* table, unsigned* results) {
  results[threadIdx.x] = scramble(table, threadIdx.x);
}

int main() {
  const auto table = randomIntegers<unsigned>(threads, 0, 4'000'000'000);
  const DeviceArray<unsigned> deviceTable(table), results(threads);
  std::printf("%g\n", secondsOf([&] { scrambleAll<<<1, threads>>>(deviceTable.data(), results.data()); }));

  std::vector<unsigned> expected;
  for (int thread = 0; thread < threads; ++thread)
    expected.push_back(scramble(table.data(), thread));
  return results.download() == expected ? 0 : 1;
}
