// Gives every floating node a block, as in Click's global code motion: the latest one, unless an earlier one lies in
// fewer loops. Then orders each block as the guest code was ordered.
#pragma once

#include "ir/region.h"

namespace drywave::ir {

struct Placement {
  struct Contents {
    std::vector<Value> phis;
    std::vector<Value> body; ///< Each after its operands. Constants are in no block.
    Value terminator = none;
  };

  explicit Placement(const Region& region);

  std::vector<Contents> blocks;
  std::vector<BlockId> homes;         ///< For each node, the block in whose body it is, if any.
  std::vector<Value> previousEffects; ///< For each pinned node of a body, the one before it, if any.
};

} // namespace drywave::ir
