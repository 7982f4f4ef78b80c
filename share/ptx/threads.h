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

/// A block's shared memory, as the dispatch packet has it.
__device__ inline U32 sharedBytes() { return load<U32>(at<Constant>((U64)__builtin_amdgcn_dispatch_ptr(), 28)); }

__device__ inline U32 dynamicSharedBytes() { return sharedBytes() - __builtin_amdgcn_groupstaticsize(); }

/// Numbers of processors are below this, and have gaps, as PTX allows.
constexpr U32 processorIds = 4096;

/// The fields of the hardware's id that name the compute unit, or the workgroup processor.
__device__ inline U32 processorId() {
  constexpr auto field = [](int id, int first, int width) { return id | first << 6 | (width - 1) << 11; };
#if defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
  return __builtin_amdgcn_s_getreg(field(4, 8, 8)) | __builtin_amdgcn_s_getreg(field(20, 0, 4)) << 8;
#elif defined(__GFX9__)
  return __builtin_amdgcn_s_getreg(field(4, 8, 8));
#else
  return __builtin_amdgcn_s_getreg(field(23, 10, 11));
#endif
}

__device__ inline U64 cycles() { return __builtin_readcyclecounter(); }

/// The steady counter runs at 100 MHz.
__device__ inline U64 nanoseconds() { return __builtin_readsteadycounter() * 10; }

} // namespace ptx
