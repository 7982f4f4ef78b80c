// Copies rows whose lengths are known only at run time, so the lanes of a wave leave the loop one by one.
#include "example.h"

__global__ void copyRows(const unsigned char* source, unsigned char* destination, const int* lengths, int rows,
                         int pitch) {
  for (int row = blockIdx.x * blockDim.x + threadIdx.x; row < rows; row += gridDim.x * blockDim.x)
    for (int i = 0; i < lengths[row]; ++i)
      destination[row * pitch + i] = source[row * pitch + i];
}

int main() {
  const int rows = 1000, pitch = 101;
  const auto source = randomIntegers<unsigned char>(rows * pitch, 1, 255);
  const auto lengths = randomIntegers<int>(rows, 0, pitch);

  const DeviceArray<unsigned char> deviceSource(source), destination(rows * pitch);
  const DeviceArray<int> deviceLengths(lengths);
  copyRows<<<3, 96>>>(deviceSource.data(), destination.data(), deviceLengths.data(), rows, pitch);

  std::vector<unsigned char> expected(rows * pitch);
  for (int row = 0; row < rows; ++row)
    for (int i = 0; i < lengths[row]; ++i)
      expected[row * pitch + i] = source[row * pitch + i];
  expectEqual("copy loop", destination.download(), expected);
}
