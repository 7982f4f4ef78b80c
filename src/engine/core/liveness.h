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

/// Calls `visit(value, phase, isLaneOperation)` for the nodes of a block's phases, in the order in which they run.
void forEachNode(const BlockPlan& block, auto visit) {
  for (const Phase& phase : block.phases) {
    for (ir::Value value : phase.serial)
      visit(value, phase, false);
    for (ir::Value value : phase.loads)
      visit(value, phase, false);
    for (ir::Value value : phase.lanes)
      visit(value, phase, true);
  }
}

} // namespace drywave::engine
