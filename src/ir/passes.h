#pragma once

#include "ir/region.h"

namespace drywave::ir {

/// Turns what the lifter made into what the engines for the CPU run.
Region optimise(Region region);

// The passes of `optimise`, in its order.

/// Replaces register accesses with SSA values, and stores the registers where the region is left.
Region promoteRegisters(const Region& region);
/// Simplifies every node again until nothing changes, and removes dead nodes, dead blocks and needless phis.
Region simplify(Region region);
/// Drops the old contents of a masked write wherever no lane can see them.
Region dropHiddenLanes(const Region& region);
/// Rewrites float operations in terms of those that a CPU has.
Region expandFloats(const Region& region);
/// Makes NaNs canonical where their bits can be seen.
Region canonicaliseNans(const Region& region);
/// Splits addresses into what is uniform and what varies.
Region splitAddresses(const Region& region);

} // namespace drywave::ir
