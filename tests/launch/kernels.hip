// The kernels of the launch command's tests.
#include <hip/hip_runtime.h>

__global__ void scale(float* out, const float* in, float factor, int count) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index < count)
    out[index] = in[index] * factor;
}

struct Triple {
  char bytes[3];
};
extern "C" __global__ void echo(long* out, int a, unsigned b, long c, double d, Triple e, const int* f) {
  out[0] = a, out[1] = b, out[2] = c, out[3] = static_cast<long>(d * 4), out[4] = e.bytes[2], out[5] = f == nullptr;
}

namespace shapes {
template <int Step>
__global__ void advance(int* data) {
  data[threadIdx.x] += Step;
}
template __global__ void advance<1>(int*);
template __global__ void advance<2>(int*);
} // namespace shapes

__global__ void forever(volatile int* flag) {
  while (*flag == 0)
    continue;
}

__global__ void greet(int number) { printf("thread %d got %d\n", static_cast<int>(threadIdx.x), number); }
