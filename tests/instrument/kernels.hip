// Compiled without HIP's headers. Each kernel writes one word for each thread.
#define __device__ __attribute__((device))
#define KERNEL extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, 128))) void

__device__ static unsigned thread() { return __builtin_amdgcn_workitem_id_x(); }
__device__ static unsigned place() { return __builtin_amdgcn_workgroup_id_x() * 96 + thread(); }

#if defined(WORKOUT)
__attribute__((constant)) unsigned primes[8] = {2, 3, 5, 7, 11, 13, 17, 19};

// Divergence, a carry, LDS, lanes that read each other, a private array, and a table.
KERNEL kernel(unsigned* out, unsigned seed) {
  __attribute__((shared)) unsigned shared[96];
  unsigned long long state = seed + place();
  unsigned pile[40];
#pragma nounroll
  for (unsigned i = 0; i < 40; ++i)
    pile[i] = i * seed;
#pragma nounroll
  for (unsigned i = 0; i < thread() % 5; ++i) {
    if (state & 4)
      state = state * 0x1234'5678'9abcULL + primes[state >> 8 & 7];
    else
      pile[state % 40] += state += 0xffff'fff7;
  }
  shared[thread()] = state >> 16;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  const unsigned neighbour = __builtin_amdgcn_update_dpp(7U, unsigned(state), 0x111, 15, 15, false);
  out[place()] = shared[95 - thread()] + neighbour + __builtin_amdgcn_readlane(neighbour, 3) + pile[thread() % 40] +
                 unsigned(__builtin_amdgcn_sqrtf(thread()) * 1000);
}

#elif defined(CALLS)
using Operation = unsigned (*)(unsigned);
__device__ __attribute__((noinline)) unsigned triple(unsigned x) { return 3 * x; }
__device__ __attribute__((noinline)) unsigned square(unsigned x) { return x * x; }
__device__ __attribute__((noinline)) unsigned viaTriple(unsigned x) { return triple(x + 1); }
__device__ __attribute__((noinline)) unsigned fibonacci(unsigned n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ Operation table[3] = {triple, square, viaTriple};

KERNEL other(unsigned* out, unsigned seed) { out[place()] = viaTriple(seed) + square(thread()); }

KERNEL kernel(unsigned* out, unsigned seed) {
  const Operation volatile taken = seed % 2 != 0 ? square : triple;
  out[place()] = table[thread() % 3](place()) + taken(seed) + fibonacci(thread() % 5);
}

#else
KERNEL kernel(unsigned* out, unsigned seed) { out[place()] = out[place()] + place() * seed; }
#endif
