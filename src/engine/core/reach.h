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

    // The first active lane picks the memory. That gives a range of indexes, which all lanes are compared with.
    const Place& index = call.operands[ir::AccessIndex];
    const bool narrow = index.type == ir::Type::B32;
    const uint64_t first = index.at(wave, std::countr_zero(lanes)),
                   biased = first + call.operands[ir::AccessBias].uniform(wave);
    const uint64_t extended = !narrow              ? biased
                              : access.signedIndex ? uint64_t(static_cast<int32_t>(biased))
                                                   : static_cast<uint32_t>(biased);
    const uint64_t address = call.operands[ir::AccessBase].uniform(wave) + (extended << access.shift);
    const ir::Space space = access.space == ir::Space::Flat ? spaceOfFlat(address) : access.space;
    const uint64_t local = space == ir::Space::Global ? address : static_cast<uint32_t>(address);
    const Window window =
        space == ir::Space::Global
            ? windowAround(wave, call, address)
            : Window{0, wave.input(space == ir::Space::Lds ? ir::Input::LdsBytes : ir::Input::ScratchBytes)};
    if (!window.holds(local, access.bytes))
      return false;

    constexpr uint64_t farthest = INT32_MAX;
    uint32_t below = std::min(local - window.begin, farthest) >> access.shift;
    uint32_t above = std::min(window.end - access.bytes - local, farthest) >> access.shift;
    if (narrow) { // The range must not include the point at which the index wraps.
      const uint32_t fromBottom = static_cast<uint32_t>(biased) + (access.signedIndex ? 1U << 31 : 0);
      below = std::min(below, fromBottom);
      above = std::min(above, ~fromBottom);
    }
    if (!findOffsets(wave, index, first - below, below + above, access.shift))
      return false;
    const uint64_t start = local - (uint64_t{below} << access.shift);
    origin = space == ir::Space::Lds ? wave.lds + start : reinterpret_cast<uint8_t*>(start);
    return space != ir::Space::Scratch || interleave(wave, static_cast<uint32_t>(start), access.bytes);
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

  /// Measures each lane's index from `lowest`. An inactive lane that lies further than `range` is moved to its end.
  [[gnu::always_inline]] bool findOffsets(const Wave& wave, const Place& index, uint64_t lowest, uint32_t range,
                                          unsigned shift) {
    if (!index.varying()) {
      offsets.fill(static_cast<uint32_t>(index.uniform(wave) - lowest) << shift);
      return true;
    }
    std::array<Strip, strips> excess;
    auto clamp = [&](unsigned strip, Strip distance, Strip highHalf) __attribute__((always_inline)) {
      const Strip clamped = __builtin_elementwise_min(distance, Strip(range));
      excess[strip] = (distance ^ clamped) | highHalf;
      offsets[strip] = clamped << Strip(shift);
    };
    if (index.type == ir::Type::B32) {
      for (unsigned strip = 0; strip < strips; ++strip)
        clamp(strip, index.lanes<Strip>(wave)[strip] - static_cast<uint32_t>(lowest), 0);
    } else {
      for (unsigned strip = 0; strip < strips; ++strip) {
        using Halves = Vector<uint32_t, 2 * stripLanes>;
        const auto halves = __builtin_bit_cast(Halves, index.lanes<Vector<uint64_t>>(wave)[strip] - lowest);
        clamp(strip, halves.even, halves.odd);
      }
    }

    Strip anyExcess = 0;
    for (const Strip& strip : excess)
      anyExcess |= strip;
    if (bitsOf(anyExcess != 0) == 0)
      return true;
    uint64_t inside = 0;
    for (unsigned strip = 0; strip < strips; ++strip)
      inside |= bitsOf(excess[strip] == 0) << strip * stripLanes;
    return (lanes & ~inside) == 0;
  }

  /// Turns offsets in each lane's own scratch into offsets in the wave's.
  [[gnu::always_inline]] bool interleave(Wave& wave, uint32_t start, unsigned bytes) {
    origin = reinterpret_cast<uint8_t*>(wave.input(ir::Input::ScratchAddress));
    dwordStride = 4 * WaveSize;
    uint64_t misaligned = 0;
    for (unsigned strip = 0; strip < strips; ++strip) {
      const Strip own = offsets[strip] + start, aligned = own & ~(std::min(bytes, 4U) - 1);
      misaligned |= bitsOf(own != aligned) << strip * stripLanes;
      offsets[strip] = (own & ~3U) * WaveSize + 4 * (laneNumbers + strip * stripLanes) + (aligned & 3);
    }
    return (misaligned & lanes) == 0;
  }
};

} // namespace drywave::engine
