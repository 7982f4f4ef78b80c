#pragma once

#include "ir/region.h"

namespace drywave::engine::lane {

/// Older targets reach scratch through a buffer that interleaves the lanes' dwords in global memory. A thread's own
/// memory has no such address, so this makes those accesses ones to scratch, and leaves no use of
/// Input::ScratchAddress.
///
/// It takes a region whose registers are promoted and whose addresses are whole, and returns a rebuilt one.
ir::Region separateScratch(ir::Region region);

} // namespace drywave::engine::lane
