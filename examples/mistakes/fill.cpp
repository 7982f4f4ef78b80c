// This program is wrong on purpose: its kernel writes one element too many. A GPU would not notice.
//
//     drywave check examples/mistakes/fill.cpp
#include <hip/hip_runtime.h>

__global__ void fill(int* values, unsigned count) {
  if (threadIdx.x <= count)
    values[threadIdx.x] = 7;
}

int main() {
  const unsigned count = 10;
  int* values = nullptr;
  if (hipMalloc(&values, count * sizeof(int)) != hipSuccess)
    return 1;
  fill<<<1, 64>>>(values, count);
  return hipFree(values) == hipSuccess ? 0 : 1;
}
