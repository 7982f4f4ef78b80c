// Kernels in the form that DPC++ gives them, so that the adapter can be tested without it. They need no headers.
#define KERNEL extern "C" __attribute__((global)) void

struct Offset {
  unsigned x, y, z;
};

extern __attribute__((shared)) char dynamicShared[];
extern "C" {
__attribute__((device, used)) int table[4];
}

__attribute__((device)) static unsigned globalId() {
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}

KERNEL add(int* values, int amount) { values[globalId()] += amount; }
KERNEL add_with_offset(int* values, int amount, Offset offset) { values[globalId() + offset.x] += amount; }

/// Tells where its local accessors start, and uses the last byte of the second.
KERNEL locals(int* results, unsigned first, unsigned second, unsigned secondSize) {
  volatile char* last = dynamicShared + second + secondSize - 1;
  *last = 42;
  results[0] = first;
  results[1] = second;
  results[2] = *last;
}

KERNEL shape(int* results) {
  results[0] = __builtin_amdgcn_workgroup_size_x();
  results[1] = __builtin_amdgcn_workgroup_size_y();
  results[2] = table[2];
}

KERNEL await(int* flag) {
  while (__atomic_load_n(flag, __ATOMIC_ACQUIRE) == 0)
    __builtin_amdgcn_s_sleep(1);
}
