#include <hip/hip_runtime.h>

__device__ int offset = 100;

extern "C" __global__ void number(char step, int* values) {
  const int i = blockIdx.x * 64 + threadIdx.x;
  values[i] = offset + i * step;
}
