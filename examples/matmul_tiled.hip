// A matrix product tiled twice: a block stages 64 x 16 slices in shared memory, and a thread keeps 4 x 4 results in
// registers. Slices are padded with zeros at the edges, so any size works.
#include "example.h"

constexpr int blockTile = 64, threadTile = 4, depth = 16;
constexpr int side = blockTile / threadTile;

__global__ void __launch_bounds__(256) matmul(const float* a, const float* b, float* c, int m, int n, int k) {
  __shared__ float sliceA[depth][blockTile], sliceB[depth][blockTile];
  const int firstRow = blockIdx.y * blockTile, firstColumn = blockIdx.x * blockTile;
  const int x = threadIdx.x, y = threadIdx.y;

  float sums[threadTile][threadTile] = {};
  for (int start = 0; start < k; start += depth) {
    for (int i = 0; i < blockTile; i += side) {
      const int row = firstRow + i + y, column = firstColumn + i + x;
      sliceA[x][i + y] = row < m && start + x < k ? a[row * k + start + x] : 0;
      sliceB[y][i + x] = column < n && start + y < k ? b[(start + y) * n + column] : 0;
    }
    __syncthreads();
    for (int step = 0; step < depth; ++step)
      for (int i = 0; i < threadTile; ++i)
        for (int j = 0; j < threadTile; ++j)
          sums[i][j] += sliceA[step][y * threadTile + i] * sliceB[step][x * threadTile + j];
    __syncthreads();
  }

  for (int i = 0; i < threadTile; ++i)
    for (int j = 0; j < threadTile; ++j) {
      const int row = firstRow + y * threadTile + i, column = firstColumn + x * threadTile + j;
      if (row < m && column < n)
        c[row * n + column] = sums[i][j];
    }
}

int main() {
  const int m = 150, n = 200, k = 70;
  const auto a = randomIntegers<float>(m * k, -8, 8), b = randomIntegers<float>(k * n, -8, 8);

  const DeviceArray<float> deviceA(a), deviceB(b), c(m * n);
  const dim3 grid(blocksFor(n, blockTile), blocksFor(m, blockTile));
  matmul<<<grid, dim3(side, side)>>>(deviceA.data(), deviceB.data(), c.data(), m, n, k);

  expectEqual("tiled matrix product", c.download(), hostProduct(a, b, m, n, k));
}
