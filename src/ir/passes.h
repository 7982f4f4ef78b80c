#pragma once

#include "ir/region.h"

#include <functional>

namespace drywave::ir {

/// Turns what the lifter made into what the engines for the CPU run.
Region optimise(Region region);

struct Pass {
  std::string_view name;
  std::function<Region(Region)> run;
};
/// Runs the passes on what the lifter made, and verifies the result.
Region runPasses(Region region, std::initializer_list<Pass> passes);

/// Whether DRYWAVE_PRINT_IR asks to see the IR after this stage: "lifted", a pass, "plan", or "all" of them.
bool isPrinted(std::string_view stage);

/// Copies what is reachable and used through a Builder, and so simplifies it. Straight runs of blocks become one.
/// Passes edit a region in place, in any order, and leave the tidying to this.
Region rebuild(const Region& region);

// The passes of `optimise`, in its order. Each takes and returns a rebuilt region.

/// Replaces register accesses with SSA values, and stores the registers where the region is left.
Region promoteRegisters(Region region);
/// Simplifies across blocks until nothing changes.
Region simplify(Region region);
/// Drops the old contents of a masked write wherever no lane can see them.
Region dropHiddenLanes(Region region);
/// Rewrites float operations in terms of those that a CPU has.
Region expandFloats(Region region);
/// The same for a GPU, which does the operations that are `native` as they are.
Region expandFloatsExcept(Region region, const std::function<bool(const Node&)>& isNative);
/// Makes NaNs canonical where their bits can be seen.
Region canonicaliseNans(Region region);
/// Splits addresses into what is uniform and what varies.
Region splitAddresses(Region region);

} // namespace drywave::ir
