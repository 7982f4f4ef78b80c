// The passes that a lifted kernel goes through on its way to a GPU.
#pragma once

#include "ir/region.h"

#include <functional>

namespace drywave::engine::lane {

struct Preparation {
  /// Whether the back end does this float operation itself, with the node's rounding and flushing. It is asked about
  /// those on halves and those that are not ir::isPrimitive. A half that it computes must have the canonical NaN.
  std::function<bool(const ir::Node&)> isNative;
  /// Fits the matrix products to the back end.
  std::function<ir::Region(ir::Region)> matrices;
};

/// Takes what lift::liftProgram made.
ir::Region prepare(ir::Region region, const Preparation& preparation);

} // namespace drywave::engine::lane
