// Multiplies two matrices through tiles in shared memory, and checks the product against the host's.
#include "example.h"

constexpr int tile = 16;

__global__ void matmul(const float* a, const float* b, float* c, int size) {
  __shared__ float tileA[tile][tile], tileB[tile][tile];
  const int x = threadIdx.x, y = threadIdx.y;
  const int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;

  float sum = 0;
  for (int start = 0; start < size; start += tile) {
    tileA[y][x] = a[row * size + start + x];
    tileB[y][x] = b[(start + y) * size + column];
    __syncthreads();
    for (int i = 0; i < tile; ++i)
      sum += tileA[y][i] * tileB[i][x];
    __syncthreads();
  }
  c[row * size + column] = sum;
}

int main() {
  hipDeviceProp_t device;
  check(hipGetDeviceProperties(&device, 0));
  std::printf("%s, %s\n", device.name, device.gcnArchName);

  const int size = 256;
  const auto a = randomIntegers<float>(size * size, -8, 8), b = randomIntegers<float>(size * size, -8, 8);
  const DeviceArray<float> deviceA(a), deviceB(b), c(size * size);
  matmul<<<dim3(size / tile, size / tile), dim3(tile, tile)>>>(deviceA.data(), deviceB.data(), c.data(), size);

  expectEqual("256 x 256 matrix product", c.download(), hostProduct(a, b, size, size, size));
}
