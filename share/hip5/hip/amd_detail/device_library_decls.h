// Definitions that take the place of those in the old device libraries.
#pragma once

#include_next <hip/amd_detail/device_library_decls.h>

// This is in hip.bc, which clang no longer links.
extern "C" __device__ inline void __atomic_work_item_fence(__cl_mem_fence_flags, __memory_order order,
                                                           __memory_scope scope) {
  if (scope == __memory_scope_all_svm_devices)
    __scoped_atomic_thread_fence(order, __MEMORY_SCOPE_SYSTEM);
  else if (scope == __memory_scope_device)
    __scoped_atomic_thread_fence(order, __MEMORY_SCOPE_DEVICE);
  else
    __scoped_atomic_thread_fence(order, __MEMORY_SCOPE_WRKGRP);
}

__device__ inline bool __drywave_isFirstInBlock() {
  return (__builtin_amdgcn_workitem_id_x() | __builtin_amdgcn_workitem_id_y() | __builtin_amdgcn_workitem_id_z()) == 0;
}

__device__ inline void __drywave_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// The library's reductions over a block hold instructions of every generation and count on the optimiser to drop
// those of the others, so at -O0 they do not compile. HIP only ever passes them 0 or 1.
extern "C" __device__ inline int __ockl_wgred_add_i32(int vote) {
  __shared__ int votes;
  if (__drywave_isFirstInBlock())
    votes = 0;
  __drywave_barrier();
  __scoped_atomic_fetch_add(&votes, vote, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  __drywave_barrier();
  const int total = votes;
  __drywave_barrier();
  return total;
}
extern "C" __device__ inline int __ockl_wgred_or_i32(int vote) { return __ockl_wgred_add_i32(vote) != 0; }
extern "C" __device__ inline int __ockl_wgred_and_i32(int vote) { return __ockl_wgred_add_i32(!vote) == 0; }

extern "C" __device__ __attribute__((const)) size_t __ockl_get_num_groups(uint dimension);

// Counts the caller in at a barrier in memory, and waits until `count` have come. It is then ready for the next time.
__device__ inline void __drywave_meet(uint* arrived, uint* round, uint count, int scope) {
  const uint thisRound = __scoped_atomic_load_n(round, __ATOMIC_ACQUIRE, scope);
  if (__scoped_atomic_fetch_add(arrived, 1, __ATOMIC_ACQ_REL, scope) == count - 1) {
    __scoped_atomic_store_n(arrived, 0, __ATOMIC_RELAXED, scope);
    __scoped_atomic_store_n(round, thisRound + 1, __ATOMIC_RELEASE, scope);
  }
  while (__scoped_atomic_load_n(round, __ATOMIC_ACQUIRE, scope) == thisRound)
    __builtin_amdgcn_s_sleep(1);
}

// The library's grid barrier needs the global wave sync unit, which newer GPUs lack. This one counts in memory.
// A device runs one cooperative launch at a time.
extern "C" __device__ inline void __ockl_grid_sync() {
  static uint arrived, round;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  __builtin_amdgcn_s_barrier();
  if (__drywave_isFirstInBlock())
    __drywave_meet(&arrived, &round, __ockl_get_num_groups(0) * __ockl_get_num_groups(1) * __ockl_get_num_groups(2),
                   __MEMORY_SCOPE_DEVICE);
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
}

extern "C" __constant__ const int __oclc_ABI_version;

// The same across devices. A hidden argument leads to the memory that they share.
extern "C" __device__ inline void __ockl_multi_grid_sync() {
  const uint grids = __ockl_multi_grid_num_grids();
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "");
  __ockl_grid_sync();
  const uint block =
      __builtin_amdgcn_workgroup_id_x() | __builtin_amdgcn_workgroup_id_y() | __builtin_amdgcn_workgroup_id_z();
  if (grids > 1 && block == 0 && __drywave_isFirstInBlock()) {
    uint* shared = *((uint* const* const*)__builtin_amdgcn_implicitarg_ptr())[__oclc_ABI_version < 500 ? 6 : 11];
    __drywave_meet(shared, shared + 1, grids, __MEMORY_SCOPE_SYSTEM);
  }
  __ockl_grid_sync();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "");
}
