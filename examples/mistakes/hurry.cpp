// This kernel is wrong on purpose: it uses a value before the load has delivered it. The assembly is for gfx942.
//
//     drywave check --static examples/mistakes/hurry.cpp
#include <hip/hip_runtime.h>

__global__ void hurry(int* values) {
  int value;
  asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(values));
  values[1] = value;
}
