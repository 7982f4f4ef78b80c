CASE(missingBarrier, 1, 256) {
  __shared__ int tile[256];
  tile[T] = 0;
  __syncthreads();
  tile[T] = in[I];
  if (!bug)
    __syncthreads();
  out[I] = tile[255 - T]; // finds race/lds-read-write
}

CASE(fenceAsBarrier, 1, 128) {
  __shared__ int tile[128];
  tile[T] = 0;
  __syncthreads();
  tile[T] = in[I];
  bug ? __threadfence_block() : __syncthreads();
  out[I] = tile[T ^ 64]; // finds race/lds-read-write
}

CASE(reductionAssumes64Lanes, 1, 128) {
  __shared__ int sums[128];
  sums[T] = in[I];
  __syncthreads();
  for (int stride = 64; stride > 0; stride /= 2) {
    if (T < stride)
      sums[T] += sums[T + stride]; // finds race/lds-read-write on gfx1*
    if (stride > (bug ? 64 : warpSize))
      __syncthreads();
    else
      __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  }
  if (T == 0)
    out[0] = sums[0];
}

CASE(tileReusedTooSoon, 1, 128) {
  __shared__ int tile[128];
  int sum = 0;
  for (int round = 0; round < n / 32; ++round) {
    tile[T] = in[I] + round; // finds race/lds-read-write
    __syncthreads();
    sum += tile[127 - T];
    if (!bug)
      __syncthreads();
  }
  out[I] = sum;
}

// Writing the same value from several waves does no harm.
CASE(wavesWriteOneSlot, 1, 256) {
  __shared__ int slot;
  slot = bug ? T : n; // finds race/lds-write-write
  __syncthreads();
  out[I] = slot;
}

CASE(counterZeroedLate, 1, 256) {
  __shared__ int counter;
  if (T == 255)
    counter = 1000; // finds race/lds-write-write
  if (!bug)
    __syncthreads();
  atomicAdd(&counter, 1);
  __syncthreads();
  escape(&counter);
}

// Neighbouring bytes are different locations.
CASE(bytesOfOneDword, 1, 256) {
  __shared__ char bytes[256];
  bytes[T % 64 * 4 + (bug ? T / 128 : T / 64)] = static_cast<char>(T + 1); // finds race/lds-write-write
  __syncthreads();
  out[I] = bytes[in[I] / 4 * 4];
}

CASE(ldsFlagSetTooEarly, 1, 128) {
  __shared__ int data, ready;
  if (T == 0)
    data = ready = 0;
  __syncthreads();
  if (T == 64) {
    if (!bug)
      data = n;
    __hip_atomic_exchange(&ready, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_WORKGROUP);
    if (bug)
      data = n;
  } else if (T == 0) {
    while (__hip_atomic_load(&ready, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_WORKGROUP) == 0) {
    }
    out[0] = data; // finds race/lds-read-write
  }
}

// The twin's atomic reads look plain, and its first comes before the loop.
CASE(ldsFlagReadOnce, 1, 128) {
  __shared__ int ready;
  if (T == 0)
    ready = 0;
  __syncthreads();
  if (T == 0)
    __hip_atomic_fetch_or(&ready, n, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
  if (T != 64)
    return;
  const auto look = [&] { return __hip_atomic_load(&ready, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP); };
  int seen = bug ? ready : look(); // finds race/lds-read-write
  while (!bug && seen == 0) {
    __builtin_amdgcn_s_sleep(1);
    seen = look();
  }
  out[0] = seen;
}

CASE(globalExchangeInBlock, 1, 128) {
  flags[T / 2] = 0;
  out[I] = in[I];
  if (!bug)
    __syncthreads();
  fresh[I] = opaque(out)[127 - T] & opaque(0); // finds race/global-read-write
}

CASE(plainCounter, 4, 64) {
  if (T == 0 && bug)
    flags[0] += 1; // finds race/global-read-write
  else if (T == 0)
    atomicAdd(&flags[0], 1);
}

CASE(blocksWriteOneSlot, 4, 64) {
  out[bug ? T : I] = I; // finds race/global-write-write on gfx9[45]* gfx12*
}

CASE(barrierAsGridBarrier, 4, 16) {
  flags[I] = in[I] + 1;
  __syncthreads();
  out[I] = flags[bug ? 63 - I : I ^ 15]; // finds race/global-read-write
}

CASE(totalReadWhileCounted, 4, 64) {
  atomicAdd(&flags[0], 1);
  __syncthreads();
  out[I] = flags[bug ? 0 : 1]; // finds race/global-read-write
}

// Where there is no instruction for it, this atomic is a plain load and a loop around a compare-and-swap.
CASE(floatMaximumByHand, 4, 64) {
  auto* largest = reinterpret_cast<float*>(flags);
  if (!bug)
    __hip_atomic_fetch_max(largest, static_cast<float>(I), __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  else if (*largest < static_cast<float>(I)) // finds race/global-read-write
    *largest = static_cast<float>(I);
}

__device__ __forceinline__ void awaitFlag(const int* flag, int value) {
  while (__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT) < value) {
  }
}

CASE(flagWithoutRelease, 2, 1) {
  if (blockIdx.x == 1) {
    flags[1] = n;
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "singlethread");
    if (!bug)
      __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
    __hip_atomic_store(&flags[0], 1, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  } else {
    awaitFlag(&flags[0], 1);
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
    out[0] = flags[1]; // finds race/global-read-write
  }
}

CASE(flagWithoutAcquire, 2, 1) {
  if (blockIdx.x == 0) {
    flags[1] = n;
    __hip_atomic_store(&flags[0], 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
  } else {
    awaitFlag(&flags[0], 1);
    bug ? __threadfence_block() : __threadfence();
    out[0] = flags[1]; // finds race/global-read-write
  }
}

CASE(lastBlockSums, 8, 128) {
  __shared__ bool isLast;
  fresh[I] = in[I];
  if (!bug)
    __threadfence();
  __syncthreads();
  if (T == 0)
    isLast = atomicAdd(&flags[0], 1) == 7;
  __syncthreads();
  if (isLast) {
    if (!bug)
      __threadfence();
    for (int i = T; i < n; i += 128)
      out[i] = fresh[i]; // finds race/global-read-write
  }
}

CASE(lockOfTheWrongScope, 8, 64) {
  if (T != 0)
    return;
  while (atomicCAS(&flags[0], 0, 1) != 0) {
  }
  bug ? __threadfence_block() : __threadfence();
  flags[1] += 1; // finds race/global-read-write
  bug ? __threadfence_block() : __threadfence();
  atomicExch(&flags[0], 0);
}

// Each block waits only for the one before it, and so the twin is ordered through a chain of flags.
CASE(chainWithAGap, 6, 1) {
  const int block = static_cast<int>(blockIdx.x);
  if (block != 0 && !(bug && block == 3))
    awaitFlag(&flags[block - 1], 1);
  __threadfence();
  if (block == 0)
    flags[32] = n;
  if (block == 5)
    out[0] = flags[32]; // finds race/global-read-write
  __threadfence();
  atomicAdd(&flags[block], 1);
}

CASE(gridBarrierSkipped, 4, 16) {
  for (int round = 0; round < 3; ++round) {
    int *from = round % 2 == 0 ? out : fresh, *to = round % 2 == 0 ? fresh : out;
    to[I] = round == 0 ? I : from[63 - I] & opaque(0); // finds race/global-read-write
    if (bug && round == 1)
      continue;
    __syncthreads();
    if (T == 0) {
      __threadfence();
      atomicAdd(&flags[round], 1);
      awaitFlag(&flags[round], 4);
      __threadfence();
    }
    __syncthreads();
  }
}
