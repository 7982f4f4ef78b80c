#include <hip/hip_runtime.h>

__global__ void neverLaunched(unsigned* out) { *out = 1; }
