// The kernels of the device's tests. Some tests find a line by the comment at its end.
#include <hip/hip_runtime.h>

__device__ unsigned globalId() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ int peek(int* place) { return __hip_atomic_load(place, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT); }

// Launches.

extern "C" __global__ void fill(int* out, int value) {
  out[globalId()] = value; // the store of fill
}

extern "C" __global__ void copy(int* out, const int* in) { out[globalId()] = in[globalId()]; }

extern "C" __global__ void __launch_bounds__(64) bounded(int* out) { *out = 1; }

/// Each thread counts a visit to its own place in the grid, and notes the size of its block.
extern "C" __global__ void visit(unsigned* out, unsigned width, unsigned height, unsigned blockX, unsigned blockY,
                                 unsigned blockZ) {
  const unsigned x = blockIdx.x * blockX + threadIdx.x, y = blockIdx.y * blockY + threadIdx.y,
                 z = blockIdx.z * blockZ + threadIdx.z;
  out[(z * height + y) * width + x] += blockDim.x * 10000 + blockDim.y * 100 + blockDim.z;
}

extern "C" __global__ void describe(unsigned* out) {
  const auto* packet = (const unsigned*)__builtin_amdgcn_dispatch_ptr();
  for (int i = 0; i < 8; ++i)
    out[i] = packet[i];
  out[8] = gridDim.x, out[9] = gridDim.y, out[10] = gridDim.z;
}

extern "C" __global__ void reverse(int* data) {
  extern __shared__ int tile[];
  tile[threadIdx.x] = data[globalId()];
  __syncthreads();
  data[globalId()] = tile[blockDim.x - 1 - threadIdx.x];
}

extern "C" __global__ void halve(float* data) { data[threadIdx.x] = data[threadIdx.x] * 0.5F + data[threadIdx.x + 2]; }

__device__ int counter = 40;
__device__ int* counterAddress = &counter;
extern "C" __global__ void bump() { *counterAddress += 2; }

__device__ __noinline__ int depthSum(int depth) {
  volatile int kept[8];
  kept[depth % 8] = depth;
  return depth == 0 ? 0 : depthSum(depth - 1) + kept[depth % 8];
}
extern "C" __global__ void recurse(int* out, int depth) { out[globalId()] = depthSum(depth + threadIdx.x % 3); }

// Progress.

/// The first wave waits for the last, without ever sleeping.
extern "C" __global__ void awaitLastWave(int* out) {
  __shared__ volatile int ready;
  if (threadIdx.x == 0)
    ready = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    while (ready == 0)
      continue;
    *out = ready;
  }
  if (threadIdx.x == blockDim.x - 1)
    ready = 7;
}

extern "C" __global__ void leaveBeforeBarrier(int* out) {
  __shared__ int value;
  if (threadIdx.x < 64)
    return;
  if (threadIdx.x == blockDim.x - 1)
    value = 5;
  __syncthreads();
  out[threadIdx.x] = value;
}

/// Every block waits for all the others.
extern "C" __global__ void meet(int* arrivals, int* seen, int sleeps) {
  if (threadIdx.x == 0) {
    atomicAdd(arrivals, 1);
    while (peek(arrivals) < gridDim.x)
      if (sleeps)
        __builtin_amdgcn_s_sleep(1);
  }
  __syncthreads();
  seen[globalId()] = peek(arrivals);
}

/// Each block waits for the one before it, as in a look-back scan.
extern "C" __global__ void chain(int* sums, int sleeps) {
  int before = 0;
  while (blockIdx.x != 0 && (before = peek(sums + blockIdx.x - 1)) == 0)
    if (sleeps)
      __builtin_amdgcn_s_sleep(1);
  atomicExch(sums + blockIdx.x, before + blockIdx.x + 1);
}

extern "C" __global__ void countUnderLock(int* lock, volatile int* total) {
  if (threadIdx.x % 64 != 0)
    return;
  while (atomicCAS(lock, 0, 1) != 0)
    __builtin_amdgcn_s_sleep(1);
  const int old = *total;
  __builtin_amdgcn_s_sleep(1);
  *total = old + 1;
  __threadfence();
  atomicExch(lock, 0);
}

/// Says that it runs in flags[0], and ends when flags[1] is set. Only the second wave of block 1 does.
extern "C" __global__ void spin(volatile int* flags) {
  if (blockIdx.x != 1 || threadIdx.x / warpSize != 1)
    return;
  flags[0] = 1;
  while (flags[1] == 0) // the loop of spin
    continue;
}

extern "C" __global__ void spinOnBarrier(volatile int* flags) {
  while (flags[1] == 0)
    __syncthreads();
}

// Faults.

extern "C" __global__ void addAt(int* place) {
  atomicAdd(place, 1); // the atomic of addAt
}

/// All blocks from `first` on go wrong, the later ones sooner.
extern "C" __global__ void failFrom(int* null, unsigned first) {
  for (unsigned delay = blockIdx.x; delay < gridDim.x; ++delay)
    __builtin_amdgcn_s_sleep(1);
  if (blockIdx.x >= first)
    *null = 1;
}

__device__ const int table[4] = {1, 2, 3, 4};
extern "C" __global__ void overwriteConstant(int index) { const_cast<volatile int*>(table)[index] = 0; }

extern "C" __global__ void call(void (*function)()) { function(); }

extern "C" __global__ void trap() {
  __builtin_trap(); // the trap
}

extern "C" __global__ void print() { printf("%d\n", 1); }
