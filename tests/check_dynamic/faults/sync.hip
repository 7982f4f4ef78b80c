CASE(flagNeverSet, 2, 64) {
  if (I == 64)
    atomicAdd(&flags[bug ? 1 : 0], 1);
  if (I == 0)
    while (atomicOr(&flags[0], 0) == 0) { // finds sync/deadlock on gfx942
    }
}

// The flag is set only after a barrier that the spinning wave has yet to reach.
CASE(spinBeforeBarrier, 1, 128) {
  __shared__ int ready;
  if (T == 0)
    ready = 0;
  __syncthreads();
  if (T == 64 && !bug)
    atomicExch(&ready, 1);
  if (T == 0)
    while (*static_cast<volatile int*>(&ready) == 0) {
    }
  __syncthreads(); // finds sync/deadlock on gfx1201
  if (T == 64)
    atomicExch(&ready, 1);
}

// The thread that gets the lock waits for the others of its wave to leave the loop.
CASE(lockWithinAWave, 1, 64) {
  if (!bug && T % warpSize != 0)
    return;
  while (atomicCAS(&flags[0], 0, 1) != 0) { // finds sync/deadlock on gfx90a
  }
  atomicExch(&flags[0], 0);
}

// Waves that meet at different barriers, or end without one, are in order. An endless loop is not.
CASE(barriersMatchByCount, 1, 256) {
  const int wave = __builtin_amdgcn_readfirstlane(T / 64);
  if (wave == 0) {
    out[T] = 1;
    __syncthreads();
    asm volatile("s_nop 0");
  } else if (wave == 1) {
    __syncthreads();
    asm volatile("s_nop 1");
    out[T] = out[T - 64];
  } else if (bug) {
    while (opaque(n) != 0) { // finds sync/deadlock on gfx1100
    }
  }
}
