// Sums an array in three steps: shuffles within a wave, shared memory within a block, an atomic across blocks.
#include "example.h"

template <typename T>
__device__ T waveSum(T value) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    value += __shfl_xor(value, distance);
  return value;
}

template <typename T>
__global__ void sum(const T* values, T* total, int count) {
  __shared__ T waveSums[32];
  const unsigned lane = threadIdx.x % warpSize, wave = threadIdx.x / warpSize;

  T partial = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    partial += values[i];
  partial = waveSum(partial);
  if (lane == 0)
    waveSums[wave] = partial;
  __syncthreads();

  if (wave == 0) {
    partial = waveSum(lane < blockDim.x / warpSize ? waveSums[lane] : 0);
    if (lane == 0)
      atomicAdd(total, partial);
  }
}

template <typename T>
void testSum(const char* name, long long most) {
  const int count = 100'003;
  const auto values = randomIntegers<T>(count, 0, most);
  const DeviceArray<T> deviceValues(values), total(1);
  sum<<<24, 256>>>(deviceValues.data(), total.data(), count);

  T expected = 0;
  for (T value : values)
    expected += value;
  expectEqual(name, total.download(), {expected});
}

int main() {
  testSum<int>("sum of ints", 1000);
  testSum<unsigned long long>("sum of 64-bit ints", 4'000'000'000);
  testSum<float>("sum of floats", 100);
  testSum<double>("sum of doubles", 1'000'000);
}
