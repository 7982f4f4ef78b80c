// A bitonic sort. Wide steps are a launch each; the steps that fit in a block run together in dynamic shared memory.
#include "example.h"

#include <algorithm>

/// Orders pair number `pair` of those that lie `distance` apart. `keys` starts at `offset` in the whole array.
__device__ void orderPair(int* keys, unsigned offset, unsigned pair, unsigned distance, unsigned run) {
  const unsigned low = 2 * pair - pair % distance, high = low + distance;
  const bool ascending = ((offset + low) & run) == 0;
  const int first = keys[low], second = keys[high];
  if ((first > second) == ascending) {
    keys[low] = second;
    keys[high] = first;
  }
}

__global__ void wideStep(int* keys, unsigned distance, unsigned run) {
  orderPair(keys, 0, blockIdx.x * blockDim.x + threadIdx.x, distance, run);
}

__global__ void narrowSteps(int* keys, unsigned distance, unsigned run) {
  extern __shared__ int staged[];
  const unsigned offset = 2 * blockIdx.x * blockDim.x;
  for (unsigned i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x)
    staged[i] = keys[offset + i];
  for (; distance > 0; distance /= 2) {
    __syncthreads();
    orderPair(staged, offset, threadIdx.x, distance, run);
  }
  __syncthreads();
  for (unsigned i = threadIdx.x; i < 2 * blockDim.x; i += blockDim.x)
    keys[offset + i] = staged[i];
}

int main() {
  const unsigned count = 8192, blockSize = 256, blocks = count / 2 / blockSize;
  auto keys = randomIntegers<int>(count, -1'000'000, 1'000'000);

  const DeviceArray<int> deviceKeys(keys);
  for (unsigned run = 2; run <= count; run *= 2) {
    unsigned distance = run / 2;
    for (; distance > blockSize; distance /= 2)
      wideStep<<<blocks, blockSize>>>(deviceKeys.data(), distance, run);
    narrowSteps<<<blocks, blockSize, 2 * blockSize * sizeof(int)>>>(deviceKeys.data(), distance, run);
  }

  std::sort(keys.begin(), keys.end());
  expectEqual("sort", deviceKeys.download(), keys);
}
