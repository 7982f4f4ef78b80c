// Small faulty kernels, each with a correct twin: `bug` tells them apart. A comment "finds RULE" marks the line at
// which the fault is reported, and "on PATTERN" may limit that to some targets. Elsewhere the kernel is correct.
#include <hip/hip_runtime.h>

/// `in` holds 0 to n - 1, `flags` 64 zeros, and `out` room for n values, where n is the number of threads.
/// `fresh` is like `out`. Neither is initialised. `freed` has been freed.
#define CASE(name, blocks, threads)                                                                                    \
  template <bool bug>                                                                                                  \
  __device__ __forceinline__ void name(int* out, const int* in, int* flags, int* fresh, int* freed, int n);            \
  extern "C" __global__ void name##_faulty(int* out, const int* in, int* flags, int* fresh, int* freed, int n) {       \
    name<true>(out, in, flags, fresh, freed, n);                                                                       \
  }                                                                                                                    \
  extern "C" __global__ void name##_twin(int* out, const int* in, int* flags, int* fresh, int* freed, int n) {         \
    name<false>(out, in, flags, fresh, freed, n);                                                                      \
  }                                                                                                                    \
  template <bool bug>                                                                                                  \
  __device__ __forceinline__ void name(int* out, const int* in, int* flags, int* fresh, int* freed, int n)

#define T static_cast<int>(threadIdx.x)
#define I static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x)

/// Hides a value from the optimiser.
template <typename Value>
__device__ __forceinline__ Value opaque(Value value) {
  asm volatile("" : "+v"(value));
  return value;
}

/// Makes the optimiser assume that the memory has been written.
template <typename Value>
__device__ __forceinline__ void escape(Value* memory) {
  asm volatile("" : : "v"(memory) : "memory");
}

#include "init.hip"
#include "memory.hip"
#include "race.hip"
#include "sync.hip"
