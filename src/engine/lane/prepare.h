// The passes that a lifted kernel goes through on its way to a GPU.
#pragma once

#include "ir/region.h"

#include <functional>

namespace drywave::engine::lane {

struct Preparation {
  /// Whether the back end does this float operation itself. It is asked with flushing already taken out of the node,
  /// and only about what a CPU would not do in one instruction.
  std::function<bool(const ir::Node&)> isNative;
  /// Fits the matrix products to the back end.
  std::function<ir::Region(ir::Region)> matrices;
};

/// Takes what lift::liftProgram made.
ir::Region prepare(ir::Region region, const Preparation& preparation);

} // namespace drywave::engine::lane
