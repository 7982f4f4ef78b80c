// Needs no headers, so it compiles in a moment for each target.
#define KERNEL extern "C" __attribute__((global))
#define DEVICE __attribute__((device, noinline))

/// Space for a random program.
KERNEL void room(unsigned* table) { asm volatile(".fill 400, 4, 0xbf800000" ::"s"(table)); }

DEVICE static float mix(float a, float b) { return a / (b + 3); }
DEVICE static float blend(float a, float b) { return __builtin_fmaf(a, b, 1); }

/// Something of everything, to be damaged: loops, divergence, calls, LDS, scratch, atomics and barriers.
KERNEL void work(unsigned* table, float* data, unsigned count) {
  __attribute__((shared)) float tile[128];
  volatile float own[8] = {};
  const unsigned thread = __builtin_amdgcn_workitem_id_x();
  float sum = 0;
  for (unsigned i = thread; i < count; i += 96) {
    own[i % 8] = data[i];
    sum += i % 3 == 0 ? own[thread % 8] : data[count - 1 - i];
    data[i] = sum;
  }
  tile[thread] = (count % 2 == 0 ? mix : blend)(sum, thread);
  __builtin_amdgcn_s_barrier();
  const int other = __builtin_amdgcn_ds_bpermute(4 * (thread ^ 5), (int)tile[95 - thread]);
  __atomic_fetch_add(&table[other & 63], 1, __ATOMIC_RELAXED);
  (thread % 2 == 0 ? data : tile)[thread] = other;
}
