// Arrays that belong to one thread and are indexed at run time. The compiler keeps a small one in registers and a
// large one in scratch memory.
#include "example.h"

constexpr int length = 200;

__host__ __device__ int summarise(const short* row) {
  short sorted[length];
  int digitCounts[8] = {};
  for (int i = 0; i < length; ++i) {
    int place = i;
    for (; place > 0 && sorted[place - 1] > row[i]; --place)
      sorted[place] = sorted[place - 1];
    sorted[place] = row[i];
    ++digitCounts[row[i] & 7];
  }
  const int median = sorted[length / 2];
  return median * length + digitCounts[median & 7];
}

__global__ void summariseRows(const short* rows, int* summaries) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  summaries[row] = summarise(rows + row * length);
}

int main() {
  const int count = 192;
  const auto rows = randomIntegers<short>(count * length, -30'000, 30'000);

  const DeviceArray<short> deviceRows(rows);
  const DeviceArray<int> summaries(count);
  summariseRows<<<count / 96, 96>>>(deviceRows.data(), summaries.data());

  std::vector<int> expected(count);
  for (int row = 0; row < count; ++row)
    expected[row] = summarise(&rows[row * length]);
  expectEqual("private arrays", summaries.download(), expected);
}
