// What the lanes of a warp do together. A wave of 64 holds two warps, each of which sees only its own half, so the
// two need not be at the same instruction.
#pragma once

#include "base.h"
#include "threads.h"

namespace ptx {

__device__ inline bool waveHoldsTwoWarps() { return __builtin_amdgcn_wavefrontsize() == 64; }

/// Where this warp starts in its wave: 0 or 32.
__device__ inline U32 warpStart() {
  return waveHoldsTwoWarps() ? __builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) & 32 : 0;
}

__device__ inline U64 waveBallot(bool condition) { return __builtin_amdgcn_ballot_w64(condition); }

/// A bit for each active lane of the warp in which the condition holds.
__device__ inline U32 ballot(bool condition) { return waveBallot(condition) >> warpStart(); }

__device__ inline U32 activeLanes() { return ballot(true); }

__device__ inline U32 lanesBelow() { return (1u << laneId()) - 1; }

__device__ inline U32 lanesAbove() { return ~1u << laneId(); }

/// The value that an active lane of this warp has.
template <typename T>
__device__ T readLane(T value, U32 lane) {
  if constexpr (sizeof(T) == 8) {
    const auto words = as<Vector<U32, 2>>(value);
    return as<T>(Vector<U32, 2>{readLane(words[0], lane), readLane(words[1], lane)});
  } else {
    return as<T>(__builtin_amdgcn_ds_bpermute((warpStart() | lane) * 4, as<S32>(value)));
  }
}

enum class Shuffle { Up, Down, Bfly, Idx };

/// The value from another lane, and whether that lane was in range. `bounds` has the last lane to read (the first,
/// for Up) in its low byte, and in the next the bits of a lane's number that tell its segment of the warp.
template <Shuffle mode>
__device__ Pair<U32, bool> shuffle(U32 value, U32 operand, U32 bounds, U32 /*members*/) {
  const S32 lane = laneId(), step = operand % 32, segment = (bounds >> 8) % 32;
  const S32 limit = (lane & segment) | (bounds % 32 & ~segment);
  const S32 source = mode == Shuffle::Up     ? lane - step
                     : mode == Shuffle::Down ? lane + step
                     : mode == Shuffle::Bfly ? lane ^ step
                                             : (lane & segment) | (step & ~segment);
  const bool inRange = mode == Shuffle::Up ? source >= limit : source <= limit;
  return {readLane(value, inRange ? source : lane), inRange};
}

__device__ inline U32 ballot(bool condition, U32 members) { return ballot(condition) & members; }

__device__ inline bool anyLane(bool condition, U32 members) { return ballot(condition, members) != 0; }

__device__ inline bool allLanes(bool condition, U32 members) { return !anyLane(!condition, members); }

__device__ inline bool lanesAgree(bool condition, U32 members) {
  const bool some = anyLane(condition, members), someNot = anyLane(!condition, members);
  return !(some && someNot);
}

/// The members that have the same value as this lane.
template <typename T>
__device__ U32 matchAny(T value, U32 members) {
  U64 equal = 0;
  // One round for each distinct value in the wave.
  for (U64 left = waveBallot(true); left != 0;) {
    const U32 first = __builtin_ctzl(left);
    bool isSame = U32(value) == U32(__builtin_amdgcn_readlane(value, first));
    if constexpr (sizeof(T) == 8)
      isSame &= U32(value >> 32) == U32(__builtin_amdgcn_readlane(value >> 32, first));
    const U64 same = waveBallot(isSame);
    equal = isSame ? same : equal;
    left &= ~same;
  }
  return U32(equal >> warpStart()) & members;
}

/// The members that have not exited, if they all have one value, and whether they do.
template <typename T>
__device__ Pair<U32, bool> matchAll(T value, U32 members) {
  const U32 present = activeLanes() & members;
  const bool same = allLanes(value == readLane(value, __builtin_ctz(present)), members);
  return {same ? present : 0, same};
}

enum class Redux { Add, Min, Max, And, Or, Xor };

template <Redux operation, typename T>
__device__ T reduceTwo(T a, T b) {
  return operation == Redux::Add   ? T(Unsigned<sizeof(T)>(a) + b)
         : operation == Redux::Min ? (a < b ? a : b)
         : operation == Redux::Max ? (a > b ? a : b)
         : operation == Redux::And ? a & b
         : operation == Redux::Or  ? a | b
                                   : a ^ b;
}

template <Redux operation, typename T>
__device__ T reduceLanes(T value, U32 members) {
  U32 left = activeLanes() & members;
  if (left == ~0u) {
#pragma unroll
    for (U32 distance = 1; distance < 32; distance *= 2)
      value = reduceTwo<operation>(value, readLane(value, laneId() ^ distance));
    return value;
  }
  T total = readLane(value, __builtin_ctz(left));
  while ((left &= left - 1) != 0)
    total = reduceTwo<operation>(total, readLane(value, __builtin_ctz(left)));
  return total;
}

/// The lanes of a wave move in step, so only the compiler has to be held back.
__device__ inline void syncWarp(U32 /*members*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

/// Stands before a branch whose two sides would wait for each other if a warp took both.
__device__ inline void trapIfWarpSplits(bool condition) {
  if (!lanesAgree(condition, ~0u))
    trap();
}

/// Stands in code that would hang if its warp shared a wave.
__device__ inline void trapIfWaveHoldsTwoWarps() {
  if (waveHoldsTwoWarps())
    trap();
}

/// What cp.async does, but at once: copies `present` bytes, and fills up to `size` with zeros.
template <U32 size>
__device__ void copyToShared(Pointer<Shared> to, Pointer<Global> from, U32 present = size) {
  Vector<U32, size / 4> words = {};
  if (present >= size)
    words = load<Vector<U32, size / 4>>(from);
  store(to, words);
#pragma nounroll
  for (U32 byte = 0; byte < (present < size ? present : 0); ++byte)
    store(Pointer<Shared>{to.address + byte}, load<U8>(Pointer<Global>{from.address + byte}));
}

} // namespace ptx
