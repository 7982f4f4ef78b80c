// Kernels whose translations must give the same results. LDS_WORDS sizes the shared array.
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 256))) void
#define CALLED __attribute__((device, noinline))

__attribute__((shared)) unsigned tile[LDS_WORDS];

static __attribute__((device)) void synchronise() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

// Pointers to LDS, scratch and global memory all come through here.
CALLED unsigned bump(unsigned* word) { return *word += 7; }

CALLED unsigned twice(unsigned* word) { return 2 * bump(word); }
CALLED unsigned onStack(unsigned* word) {
  unsigned local[24];
  for (unsigned i = 0; i < 24; ++i)
    local[i] = *word * i;
  return bump(&local[*word % 24]);
}
__attribute__((device)) unsigned (*table[])(unsigned*) = {twice, onStack, bump};

// The last wave leaves early, and the others exchange words from all over the array.
KERNEL exchange(unsigned* results) {
  const unsigned thread = __builtin_amdgcn_workitem_id_x(), block = __builtin_amdgcn_workgroup_id_x();
  constexpr unsigned step = LDS_WORDS / 192;
  if (thread >= 192)
    return;
  tile[thread * step] = block * 1000 + thread;
  if (thread == 0)
    tile[LDS_WORDS - 1] = 0;
  synchronise();
  __scoped_atomic_fetch_add(&tile[LDS_WORDS - 1], thread, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
  unsigned* result = &results[block * 192 + thread];
  const unsigned called = table[thread % 3](thread % 2 != 0 ? &tile[(191 - thread) * step] : result);
  __builtin_amdgcn_s_sleep(1);
  synchronise();
  *result += called + tile[thread * step] + tile[LDS_WORDS - 1];
}

// It needs no LDS itself, but shares a function with the kernel that does.
KERNEL small(unsigned* results) {
  unsigned* result = &results[__builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x()];
  *result = onStack(result) + __builtin_amdgcn_workgroup_id_y();
}
