// The plainest matrix product: a thread for each result, and sizes that fill no block evenly.
#include "example.h"

__global__ void matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= m || column >= n)
    return;
  float sum = 0;
  for (int i = 0; i < k; ++i)
    sum += a[row * k + i] * b[i * n + column];
  c[row * n + column] = sum;
}

int main() {
  const int m = 75, n = 131, k = 53;
  const auto a = randomIntegers<float>(m * k, -8, 8), b = randomIntegers<float>(k * n, -8, 8);

  const DeviceArray<float> deviceA(a), deviceB(b), c(m * n);
  matmul<<<dim3(blocksFor(n, 16), blocksFor(m, 16)), dim3(16, 16)>>>(deviceA.data(), deviceB.data(), c.data(), m, n, k);

  expectEqual("naive matrix product", c.download(), hostProduct(a, b, m, n, k));
}
