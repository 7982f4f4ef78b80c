#pragma once

#include "engine/core/plan.h"

namespace drywave::engine {

/// Which values of a scheduled plan are needed at each end of a block. Constants are in neither list.
struct Liveness {
  /// Also fills in `plan.escapes`.
  explicit Liveness(Plan& plan);

  std::vector<std::vector<ir::Value>> atStart; ///< Without the block's own phis.
  std::vector<std::vector<ir::Value>> atEnd;   ///< With what the successors' phis take.
};

/// Calls `visit(value, strips)` for a block's nodes in their order. `strips` is the phase, or null for a serial node.
void forEachNode(const BlockPlan& block, auto visit) {
  for (const Phase& phase : block.phases)
    for (const auto* list : phase.lists())
      for (ir::Value value : *list)
        visit(value, list == &phase.serial ? nullptr : &phase);
}

} // namespace drywave::engine
