// Where a thread is. A warp is 32 lanes, so a wave of 64 holds two.
#pragma once

#include "base.h"

namespace ptx {

enum Axis { X, Y, Z };

template <Axis axis>
__device__ U32 threadIndex() {
  return axis == X   ? __builtin_amdgcn_workitem_id_x()
         : axis == Y ? __builtin_amdgcn_workitem_id_y()
                     : __builtin_amdgcn_workitem_id_z();
}

template <Axis axis>
__device__ U32 blockIndex() {
  return axis == X   ? __builtin_amdgcn_workgroup_id_x()
         : axis == Y ? __builtin_amdgcn_workgroup_id_y()
                     : __builtin_amdgcn_workgroup_id_z();
}

template <Axis axis>
__device__ U32 blockSize() {
  return axis == X   ? __builtin_amdgcn_workgroup_size_x()
         : axis == Y ? __builtin_amdgcn_workgroup_size_y()
                     : __builtin_amdgcn_workgroup_size_z();
}

/// The runtime puts these after the kernel's own parameters.
template <typename T>
__device__ T hiddenArgument(S32 offset) {
  return load<T>(at<Constant>((U64)__builtin_amdgcn_implicitarg_ptr(), offset));
}

/// In blocks.
template <Axis axis>
__device__ U32 gridSize() {
  return hiddenArgument<U32>(4 * axis);
}

/// The thread's number within its block.
__device__ inline U32 threadRank() {
  return (threadIndex<Z>() * blockSize<Y>() + threadIndex<Y>()) * blockSize<X>() + threadIndex<X>();
}

__device__ inline U32 laneId() { return __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) % 32; }

__device__ inline U32 warpId() { return threadRank() / 32; }

/// The address of the kernel's parameters, in constant memory.
__device__ inline U64 kernelParameters() { return (U64)__builtin_amdgcn_kernarg_segment_ptr(); }

} // namespace ptx
