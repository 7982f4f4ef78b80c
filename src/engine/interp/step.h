#pragma once

#include "engine/core/plan.h"

namespace drywave::engine::interp {

/// One pre-decoded operation.
struct Step {
  /// Returns the next step, or null once it has set the status with which the run ends.
  using Handler = const Step* (*)(const Step* step, Wave& wave, Status& status);

  Handler handler = nullptr;
  std::array<Place, 3> operands;
  Place result;
  unsigned waveSize = 0;
  uint32_t address = 0;
  const Call* call = nullptr;
  const Edge* edge = nullptr;
  uint64_t immediate = 0;
  ptrdiff_t distance = 0; ///< To the step that a jump reaches.
};

/// The handler for a node that needs no service.
Step::Handler arithmeticHandler(const ir::Region& region, const ir::Node& node, bool varying);

Step::Handler moveHandler(const Place& to);

} // namespace drywave::engine::interp
