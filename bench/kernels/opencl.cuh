// The part of OpenCL C that the kernels beside this file use, for nvcc. Indices have 32 bits, as in CUDA's own idiom.
#include <cmath>

namespace opencl {

using uchar = unsigned char;
using uint = unsigned;

enum Fence { CLK_LOCAL_MEM_FENCE };

__device__ inline uint get_local_id(int axis) { return axis == 0 ? threadIdx.x : threadIdx.y; }
__device__ inline uint get_group_id(int axis) { return axis == 0 ? blockIdx.x : blockIdx.y; }
__device__ inline uint get_global_id(int axis) {
  return get_group_id(axis) * (axis == 0 ? blockDim.x : blockDim.y) + get_local_id(axis);
}

__device__ inline void barrier(Fence) { __syncthreads(); }
__device__ inline uint atomic_add(uint* sum, uint addend) { return atomicAdd(sum, addend); }
__device__ inline uint atomic_inc(uint* sum) { return atomicAdd(sum, 1); }

/// C++'s would work in double precision when an argument is an integer.
__device__ inline float fma(float a, float b, float c) { return fmaf(a, b, c); }

} // namespace opencl
