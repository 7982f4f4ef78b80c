// Adds two vectors, one element a thread.
#include "example.h"

__global__ void add(const float* a, const float* b, float* sum, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count)
    sum[i] = a[i] + b[i];
}

int main() {
  const int count = 100'003;
  const auto a = randomIntegers<float>(count, -1000, 1000), b = randomIntegers<float>(count, -1000, 1000);

  const DeviceArray<float> deviceA(a), deviceB(b), sum(count);
  add<<<blocksFor(count, 256), 256>>>(deviceA.data(), deviceB.data(), sum.data(), count);

  std::vector<float> expected(count);
  for (int i = 0; i < count; ++i)
    expected[i] = a[i] + b[i];
  expectEqual("vector add", sum.download(), expected);
}
