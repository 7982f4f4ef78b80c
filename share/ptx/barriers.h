// A block has one barrier in hardware, which serves whenever all of its threads wait. PTX's named barriers, which wait
// for a number of warps, are counters in shared memory.
//
// A wave cannot wait while some of its lanes go on. Where its lanes may wait for each other, the kernel is a loop: a
// thread notes what it waits for and where to resume, and jumps to the top, where `nextTurn` lets those go on that can.
#pragma once

#include "base.h"
#include "threads.h"
#include "warp.h"

namespace ptx {

__device__ inline void syncBlock() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

__device__ inline U32 blockThreads() { return blockSize<X>() * blockSize<Y>() * blockSize<Z>(); }

__device__ inline bool isFirstActiveLane() { return (activeLanes() & lanesBelow()) == 0; }

/// The count of a reducing barrier for the whole block. Barriers stand between clearing, casting and counting.
__device__ inline U32* blockVotes() {
  static __shared__ U32 votes;
  return &votes;
}

__device__ inline void clearVotes() {
  __scoped_atomic_store_n(blockVotes(), 0, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

__device__ inline void castVote(bool vote) {
  const U32 votes = __builtin_popcount(ballot(vote));
  if (isFirstActiveLane())
    __scoped_atomic_fetch_add(blockVotes(), votes, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

__device__ inline U32 countVotes() {
  return __scoped_atomic_load_n(blockVotes(), __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}

struct NamedBarrier {
  U64 warps : 8, votes : 12; ///< That have come so far.
  U64 result : 12;           ///< The votes of the last round.
  U64 round : 28;
  U64 unused : 4;
};

__device__ inline U64* namedBarrier(U32 name) {
  static __shared__ U64 barriers[16];
  return &barriers[name % 16];
}

__device__ inline NamedBarrier readNamedBarrier(U32 name) {
  return as<NamedBarrier>(__scoped_atomic_load_n(namedBarrier(name), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP));
}

__device__ inline void resetNamedBarriers() {
  if (threadRank() == 0)
    for (U32 name = 0; name < 16; ++name)
      *namedBarrier(name) = 0;
  syncBlock();
}

/// Counts the warp in. Returns a ticket to wait with, which holds the barrier's name and round.
__device__ inline U32 arrive(U32 name, U32 threads, bool vote = false) {
  const U32 votes = __builtin_popcount(ballot(vote)), leader = __builtin_ctz(activeLanes());
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  U64 seen = 0;
  if (laneId() == leader) {
    NamedBarrier next;
    do {
      next = as<NamedBarrier>(seen);
      next.warps += 1;
      next.votes += votes;
      if (U32(next.warps) * 32 >= threads)
        next = {0, 0, next.votes, U64(next.round) + 1, 0};
    } while (!__scoped_atomic_compare_exchange_n(namedBarrier(name), &seen, as<U64>(next), false, __ATOMIC_ACQ_REL,
                                                 __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP));
  }
  return readLane(U32(as<NamedBarrier>(seen).round), leader) * 16 + name % 16;
}

__device__ inline bool hasPassed(U32 ticket) { return readNamedBarrier(ticket).round != ticket / 16; }

__device__ inline void awaitBarrier(U32 ticket) {
  while (!hasPassed(ticket))
    __builtin_amdgcn_s_sleep(1);
}

__device__ inline U32 votesAt(U32 ticket) { return readNamedBarrier(ticket).result; }

/// An mbarrier, which lies in the program's own shared memory. An arrival is one subtraction from all of it.
struct MemoryBarrier {
  U64 pending : 32, expected : 31, phase : 1;
};

template <Space space>
__device__ auto memoryBarrierAt(Pointer<space> place) {
  return (Pointer<Shared>::To<U64>*)place.address;
}

template <Space space>
__device__ void initialiseBarrier(Pointer<space> place, U32 count) {
  *memoryBarrierAt(place) = as<U64>(MemoryBarrier{count, count, 0});
}

/// Returns the state before. With `drops`, later phases expect that many fewer.
template <bool drops, Space space>
__device__ U64 arriveInMemory(Pointer<space> place, U32 count = 1) {
  const U64 step = as<U64>(MemoryBarrier{count, drops ? count : 0, 0});
  const U64 before = __scoped_atomic_fetch_sub(memoryBarrierAt(place), step, __ATOMIC_ACQ_REL, __MEMORY_SCOPE_WRKGRP);
  if (const auto now = as<MemoryBarrier>(before - step); now.pending == 0)
    __scoped_atomic_fetch_add(memoryBarrierAt(place), as<U64>(MemoryBarrier{now.expected, 0, 1}), __ATOMIC_RELEASE,
                              __MEMORY_SCOPE_WRKGRP);
  return before;
}

template <Space space>
__device__ bool phaseIsOver(Pointer<space> place, U32 phase) {
  const U64 state = __scoped_atomic_load_n(memoryBarrierAt(place), __ATOMIC_ACQUIRE, __MEMORY_SCOPE_WRKGRP);
  return as<MemoryBarrier>(state).phase != phase % 2;
}

/// What a thread waits for at the top of the loop.
enum Wait : U32 {
  ForNothing, ///< It only lets the others have a turn.
  ForBlock,
  ForTicket,
  ForLanes, ///< For those of a mask to want the same place.
};

/// The place where the thread resumes, or zero if it has to ask again. All live lanes of the wave call this together.
__device__ inline U32 nextTurn(U32 place, U32 wait, U32 detail) {
  // Knowing the place, the compiler could jump there directly, and no other lane would get a turn.
  asm volatile("" : "+v"(place), "+v"(wait));
  if (waveBallot(wait != ForBlock) == 0) {
    syncBlock();
    return place;
  }
  bool isReady = wait == ForNothing || (wait == ForTicket && hasPassed(detail));
  if (waveBallot(wait == ForLanes) != 0) {
    const U32 elsewhere = activeLanes() & ~matchAny(place, ~0u);
    isReady |= wait == ForLanes && (elsewhere & detail) == 0;
  }
  if (waveBallot(isReady && wait != ForNothing) == 0)
    __builtin_amdgcn_s_sleep(1);
  return isReady ? place : 0;
}

} // namespace ptx
