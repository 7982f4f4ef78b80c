// Edits to a region's phis. Each works in place and says whether it changed anything.
#pragma once

#include "ir/region.h"

namespace drywave::ir {

/// Replaces each phi that can only ever be one value.
bool removeTrivialPhis(Region& region);

/// Joins two phis that are used as the halves of a B64 into one.
bool joinPhiPairs(Region& region);

} // namespace drywave::ir
