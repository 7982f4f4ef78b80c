// Rewrites a kernel so that the threads of a wave can wait for each other. share/ptx/barriers.h has the other half.
#pragma once

#include "ptx/program.h"

namespace drywave::ptx {

struct TurnPlan {
  bool inWave32Too = false; ///< Otherwise the loop folds away where a wave is one warp.
  /// The statements at the heart of loops that wait. Where there are any, the lanes of a warp drift apart, and have to
  /// gather for each instruction that they run together.
  std::set<size_t> spins;
};

void takeTurns(Routine& kernel, const TurnPlan& plan);

/// Adds a local whose name is its own.
Value addLocal(Routine& routine, std::string_view name, Type type);

} // namespace drywave::ptx
