#include <hip/hip_runtime.h>

/// Reads halfway between each texel and its right neighbour.
extern "C" __global__ void between(hipTextureObject_t texture, float* out) {
  out[threadIdx.y * 4 + threadIdx.x] = tex2D<float>(texture, threadIdx.x + 1.0f, threadIdx.y + 0.5f);
}

extern "C" __global__ void paint(hipSurfaceObject_t surface) {
  surf2Dwrite(threadIdx.y * 10.0f + threadIdx.x, surface, threadIdx.x * sizeof(float), threadIdx.y);
}
