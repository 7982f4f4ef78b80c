// Counts bytes with atomics, first in each block's shared memory and then in global memory.
#include "example.h"

constexpr int bins = 256;

__global__ void histogram(const unsigned char* bytes, unsigned* counts, int size) {
  __shared__ unsigned blockCounts[bins];
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    blockCounts[bin] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < size; i += gridDim.x * blockDim.x)
    atomicAdd(&blockCounts[bytes[i]], 1);
  __syncthreads();
  for (int bin = threadIdx.x; bin < bins; bin += blockDim.x)
    atomicAdd(&counts[bin], blockCounts[bin]);
}

int main() {
  const int size = 200'003;
  const auto bytes = randomIntegers<unsigned char>(size, 0, bins - 1);

  const DeviceArray<unsigned char> deviceBytes(bytes);
  const DeviceArray<unsigned> counts(bins);
  histogram<<<16, 192>>>(deviceBytes.data(), counts.data(), size);

  std::vector<unsigned> expected(bins);
  for (unsigned char byte : bytes)
    ++expected[byte];
  expectEqual("histogram", counts.download(), expected);
}
