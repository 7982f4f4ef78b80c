// What nvcc makes of ordinary CUDA C++: its math library, small floats, cooperative groups, and calls.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp8.h>

#include <new>

namespace groups = cooperative_groups;

template <typename T, typename... Values>
__device__ void storeAll(T* results, Values... values) {
  results += threadIdx.x * sizeof...(values);
  ((*results++ = values), ...);
}

extern "C" __global__ void floatLibrary(const float* a, const float* b, float* results) {
  const float x = a[threadIdx.x], y = b[threadIdx.x];
  storeAll(results, sinf(x), expf(x), logf(x), powf(x, y), atan2f(x, y), erff(x), cbrtf(x), fmodf(x, y), hypotf(x, y),
           roundf(x));
}

extern "C" __global__ void doubleLibrary(const double* a, double* results) {
  const double x = a[threadIdx.x];
  storeAll(results, cos(x), exp(x), log(x), atan(x));
}

extern "C" __global__ void smallFloats(const float* a, const float* b, float* results) {
  const float x = a[threadIdx.x], y = b[threadIdx.x];
  const half2 halves = __floats2half2_rn(x, y), swapped = __lowhigh2highlow(halves);
  const nv_bfloat16 left = x, right = y;
  storeAll(results, __low2float(__hfma2_relu(halves, swapped, halves)), __high2float(__hmax2_nan(halves, swapped)),
           __hblt2(halves, swapped) ? 1.0f : 0.0f, float(left * right), float(left - right), float(__nv_fp8_e4m3(x)),
           float(__nv_fp8_e5m2(y)), float(__half2int_ru(halves.x)));
}

extern "C" __global__ void cooperate(const unsigned* values, unsigned* results) {
  const unsigned value = values[threadIdx.x];
  const auto warp = groups::tiled_partition<32>(groups::this_thread_block());
  const auto eight = groups::tiled_partition<8>(warp);
  const auto alike = groups::labeled_partition(warp, value % 3);
  storeAll(results, groups::reduce(warp, value, groups::plus<unsigned>()), groups::inclusive_scan(eight, value),
           eight.ballot(value & 1), alike.thread_rank(), alike.shfl(value, 0),
           groups::reduce(alike, value, groups::greater<unsigned>()), unsigned(__syncthreads_count(value & 2)));
}

struct Extent {
  int least, most;
  short steps[3];
};

struct Shape {
  __device__ virtual Extent measure(int scale) const = 0;
};

struct Line : Shape {
  int length;
  __device__ explicit Line(int length) : length(length) {}
  __device__ Extent measure(int scale) const override { return {0, length * scale, {1, 2, 3}}; }
};

struct Spiral : Shape {
  __device__ static __noinline__ int turns(int radius) {
    return radius < 2 ? 1 : turns(radius / 2) * 3 + turns(radius / 3);
  }
  __device__ Extent measure(int scale) const override { return {-turns(scale), scale, {7, 8, short(scale)}}; }
};

__device__ __noinline__ Extent measure(const Shape& shape, int scale) { return shape.measure(scale); }

__constant__ int weights[4] = {3, 5, 7, 11};

extern "C" __global__ void dispatch(const int* values, int* results) {
  const int value = values[threadIdx.x];
  alignas(Line) char storage[sizeof(Line)];
  const Shape* shape = value % 2 == 0 ? static_cast<Shape*>(new (storage) Line(value)) : new (storage) Spiral;
  const Extent extent = measure(*shape, value);
  storeAll(results, extent.least, extent.most, extent.steps[value % 3] * weights[value % 4]);
}
