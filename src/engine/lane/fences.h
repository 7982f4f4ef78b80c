#pragma once

#include "ir/region.h"

namespace drywave::engine::lane {

/// Recovers the source's fences from a lifted region's cache operations and waits, and marks them as kept.
ir::Region placeFences(ir::Region region);

} // namespace drywave::engine::lane
