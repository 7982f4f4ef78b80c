// Finds, with one bounds check, where all the lanes of an access go.
#pragma once

#include "engine/core/footprint.h"
#include "engine/core/lane_access.h"

namespace drywave::engine {

template <typename Lane, unsigned Count = stripLanes>
using Vector [[clang::ext_vector_type(Count), gnu::may_alias]] = Lane;
using Strip = Vector<uint32_t>;
using Flags = Vector<int32_t>;

inline constexpr Strip laneNumbers{0, 1, 2, 3, 4, 5, 6, 7};

/// Which lanes of strip number `strip` are in `mask`.
[[gnu::always_inline]] inline Flags lanesIn(uint64_t mask, unsigned strip) {
  return (Strip(static_cast<uint32_t>(mask >> strip * stripLanes)) & (Strip(1) << laneNumbers)) != 0;
}

[[gnu::always_inline]] inline uint64_t bitsOf(Flags flags) {
  return std::bit_cast<uint8_t>(__builtin_convertvector(flags < 0, Vector<bool>));
}

template <unsigned WaveSize>
class Reach {
public:
  static constexpr unsigned strips = WaveSize / stripLanes;
  static constexpr uint64_t everyLane = ~uint64_t{0} >> (64 - WaveSize);

  uint64_t lanes = 0;  ///< Those that reach memory. The offsets of the others are safe to read from.
  uint64_t beyond = 0; ///< Active lanes that have no room.
  uint8_t* origin = nullptr;
  std::array<Strip, strips> offsets;
  unsigned dwordStride = 4;

  /// False if the access has to go lane by lane: it faults, spans allocations, or only partly has room.
  [[gnu::always_inline]] bool find(Wave& wave, const Call& call) {
    const auto access = call.node->as<ir::Access>();
    lanes = call.operands[ir::AccessMask].uniform(wave);
    if (!checkRoom(wave, call.operands[ir::AccessRoom], access.bytes))
      return false;
    if (lanes == 0)
      return true;
    uint64_t zeroIndex = 0;
    if (!readIndexes(wave, call, zeroIndex))
      return false;

    Strip low = offsets[0], high = offsets[0];
    for (const Strip& strip : offsets) {
      low = __builtin_elementwise_min(low, strip);
      high = __builtin_elementwise_max(high, strip);
    }
    const uint32_t lowest = __builtin_reduce_min(low);
    const uint64_t start = call.operands[ir::AccessBase].uniform(wave) + ((zeroIndex + lowest) << access.shift);
    const uint64_t bytes = (uint64_t{__builtin_reduce_max(high) - lowest} << access.shift) + access.bytes;
    for (Strip& strip : offsets)
      strip = (strip - lowest) << access.shift;
    return bytes >> 32 == 0 && findOrigin(wave, call, start, bytes);
  }

  const uint32_t* offsetsOf(unsigned strip) const { return reinterpret_cast<const uint32_t*>(&offsets[strip]); }

  /// Whether the strip's lanes follow each other at a distance of `bytes`.
  [[gnu::always_inline]] bool isConsecutive(unsigned strip, unsigned bytes) const {
    return bitsOf(offsets[strip] != offsetsOf(strip)[0] + laneNumbers * bytes) == 0;
  }

private:
  [[gnu::always_inline]] bool checkRoom(const Wave& wave, const Place& room, unsigned bytes) {
    if (!room.varying())
      return room.uniform(wave) >= bytes;
    uint64_t cramped = 0, roomless = 0;
    for (unsigned strip = 0; strip < strips; ++strip) {
      cramped |= bitsOf(room.lanes<Strip>(wave)[strip] < bytes) << strip * stripLanes;
      roomless |= bitsOf(room.lanes<Strip>(wave)[strip] < std::min(bytes, 4U)) << strip * stripLanes;
    }
    beyond = lanes & cramped;
    lanes &= ~cramped;
    return (beyond & ~roomless) == 0;
  }

  /// Sets the offsets so that each lane's extended index is `zeroIndex` plus its offset.
  [[gnu::always_inline]] bool readIndexes(const Wave& wave, const Call& call, uint64_t& zeroIndex) {
    constexpr uint32_t middle = 1U << 31;
    const Place& index = call.operands[ir::AccessIndex];
    const uint64_t first = index.at(wave, std::countr_zero(lanes)), bias = call.operands[ir::AccessBias].uniform(wave);
    uint32_t firstOffset = middle;
    if (index.type == ir::Type::B64) {
      zeroIndex = first + bias - middle;
      Strip overflow = 0;
      for (unsigned strip = 0; index.varying() && strip < strips; ++strip) {
        using Pairs = Vector<uint32_t, 2 * stripLanes>;
        const auto halves = __builtin_bit_cast(Pairs, index.lanes<Vector<uint64_t>>(wave)[strip] - (first - middle));
        offsets[strip] = halves.even;
        overflow |= lanesIn(lanes, strip) ? halves.odd : 0;
      }
      if (bitsOf(overflow != 0) != 0)
        return false;
    } else {
      const uint32_t flip = call.node->as<ir::Access>().signedIndex ? middle : 0,
                     addend = static_cast<uint32_t>(bias) + flip;
      zeroIndex = -uint64_t{flip};
      firstOffset = static_cast<uint32_t>(first) + addend;
      for (unsigned strip = 0; index.varying() && strip < strips; ++strip)
        offsets[strip] = index.lanes<Strip>(wave)[strip] + addend;
    }
    if (!index.varying())
      offsets.fill(firstOffset);
    else if (lanes != everyLane)
      for (unsigned strip = 0; strip < strips; ++strip)
        offsets[strip] = lanesIn(lanes, strip) ? offsets[strip] : firstOffset;
    return true;
  }

  [[gnu::always_inline]] bool findOrigin(Wave& wave, const Call& call, uint64_t start, uint64_t bytes) {
    const auto access = call.node->as<ir::Access>();
    const bool flat = access.space == ir::Space::Flat;
    const auto local = static_cast<uint32_t>(start);
    if (access.space == ir::Space::Lds || (flat && isInLdsAperture(start))) {
      origin = wave.lds + local;
      return local + bytes <= wave.input(ir::Input::LdsBytes);
    }
    if (access.space == ir::Space::Scratch || (flat && start >> 32 == ir::scratchAperture >> 32))
      return local + bytes <= wave.input(ir::Input::ScratchBytes) && interleave(wave, local, access.bytes);
    origin = reinterpret_cast<uint8_t*>(start);
    return mayReach(wave, call, start, bytes);
  }

  /// Turns offsets in each lane's own scratch into offsets in the wave's.
  [[gnu::always_inline]] bool interleave(Wave& wave, uint32_t start, unsigned bytes) {
    origin = reinterpret_cast<uint8_t*>(wave.input(ir::Input::ScratchAddress));
    dwordStride = 4 * WaveSize;
    Strip anyBits = 0;
    for (unsigned strip = 0; strip < strips; ++strip) {
      const Strip own = offsets[strip] + start;
      anyBits |= own;
      offsets[strip] = (own & ~3U) * WaveSize + 4 * (laneNumbers + strip * stripLanes) + (own & 3);
    }
    return bitsOf((anyBits & (std::min(bytes, 4U) - 1)) != 0) == 0;
  }
};

} // namespace drywave::engine
