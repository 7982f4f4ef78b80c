// Proofs about masks from the way they were computed. A false answer means only that no proof was found.
#pragma once

#include "ir/region.h"

namespace drywave::ir {

/// Whether every bit of `part` is also set in `whole`, at any place where both exist.
bool isSubset(const Region& region, Value part, Value whole);
bool areDisjoint(const Region& region, Value a, Value b);

/// The x of `x ^ ~0`, or none.
Value complemented(const Region& region, Value value);

} // namespace drywave::ir
