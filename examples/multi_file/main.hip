// A program of two files, each with kernels and device variables of its own:
//
//     drywave run examples/multi_file/main.hip examples/multi_file/polynomial.hip
#include "../example.h"
#include "polynomial.h"

__device__ int first = -100;

__global__ void countUp(int* values) { values[threadIdx.x] = first + threadIdx.x; }

int main() {
  const int count = 200;
  const DeviceArray<int> values(count);
  countUp<<<1, count>>>(values.data());
  setPolynomial({2, 0, -3, 5});
  applyPolynomial(values.data(), count);

  std::vector<int> expected;
  for (int x = -100; x < 100; ++x)
    expected.push_back(2 * x * x * x - 3 * x + 5);
  expectEqual("multi-file program", values.download(), expected);
}
