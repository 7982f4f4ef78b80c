// How well the lanes of one access fit the memory that they reach.
#pragma once

#include "profile/profile.h"
#include "target/target.h"

#include <span>

namespace drywave::profile {

struct LaneAddress {
  unsigned lane = 0;
  uint64_t address = 0;
};

/// Adds the segments that are touched, and the bytes of them that any lane wants. It sorts `lanes`.
void countSegments(std::span<LaneAddress> lanes, unsigned bytes, Counts& counts);

unsigned ldsBanksOf(const target::Target& target);

/// LDS serves as many neighbouring lanes at once as its banks have room for. Lanes that want different dwords of one
/// bank take a pass each; those that want the same dword share one. `lanes` is in the order of their numbers.
void countLdsPasses(std::span<const LaneAddress> lanes, unsigned bytes, unsigned banks, Counts& counts);

} // namespace drywave::profile
