// Sums an array in three steps: shuffles within a team of lanes, shared memory within a block, an atomic across blocks.
#include "example.h"

// Shuffles reach this far on every target. On RDNA 2 and 3 they do not cross the middle of a wave of 64 lanes.
constexpr int teamSize = 32;

template <typename T>
__device__ T teamSum(T value) {
  for (int distance = teamSize / 2; distance > 0; distance /= 2)
    value += __shfl_xor(value, distance, teamSize);
  return value;
}

template <typename T>
__global__ void sum(const T* values, T* total, int count) {
  __shared__ T teamSums[32];
  const unsigned lane = threadIdx.x % teamSize, team = threadIdx.x / teamSize;

  T partial = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    partial += values[i];
  partial = teamSum(partial);
  if (lane == 0)
    teamSums[team] = partial;
  __syncthreads();

  if (team == 0) {
    partial = teamSum(lane < blockDim.x / teamSize ? teamSums[lane] : 0);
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
