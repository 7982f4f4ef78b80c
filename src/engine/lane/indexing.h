#pragma once

#include "ir/region.h"

namespace drywave::engine::lane {

/// One indexed access would keep a whole register file in memory, which on a GPU is far away. This makes each such
/// access a choice among the registers that it may reach, unless that would be too much code. It takes a lifted region.
ir::Region expandIndexing(ir::Region region);

} // namespace drywave::engine::lane
