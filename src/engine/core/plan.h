#pragma once

#include "engine/core/call.h"

namespace drywave::engine {

/// An optimised region, with the order of its nodes and the layout of its frame. Both engines follow one plan, so a
/// wave that paused in one can go on in the other.
struct Plan {
  explicit Plan(ir::Region optimised);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  ir::Region region;
  std::vector<Call> calls;
  uint32_t frameBytes = 0;
  bool usesRegisters = false;
};

} // namespace drywave::engine
