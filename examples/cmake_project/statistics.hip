#include "statistics.h"

#include <hip/hip_runtime.h>

#include <stdexcept>

namespace {

void check(hipError_t status) {
  if (status != hipSuccess)
    throw std::runtime_error(hipGetErrorString(status));
}

__global__ void addUp(const int* values, size_t count, int* total) {
  const size_t index = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = index < count ? values[index] : 0;
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    sum += __shfl_down(sum, distance);
  if (threadIdx.x % warpSize == 0)
    atomicAdd(total, sum);
}

__global__ void countLanes(int* count) { *count = __popcll(__ballot(1)); }

/// The integer that `launch` has its kernel leave at the address that it is given.
template <typename Launch>
int resultOf(Launch launch) {
  int *onDevice = nullptr, result = 0;
  check(hipMalloc(&onDevice, sizeof result));
  check(hipMemset(onDevice, 0, sizeof result));
  launch(onDevice);
  check(hipGetLastError());
  check(hipMemcpy(&result, onDevice, sizeof result, hipMemcpyDeviceToHost));
  check(hipFree(onDevice));
  return result;
}

} // namespace

int sumOf(const std::vector<int>& values) {
  int* copy = nullptr;
  check(hipMalloc(&copy, values.size() * sizeof(int)));
  check(hipMemcpy(copy, values.data(), values.size() * sizeof(int), hipMemcpyHostToDevice));
  const int sum = resultOf([&](int* total) { addUp<<<values.size() / 256 + 1, 256>>>(copy, values.size(), total); });
  check(hipFree(copy));
  return sum;
}

int waveSizeOfKernels() {
  return resultOf([](int* count) { countLanes<<<1, 128>>>(count); });
}
