// A region as bytes. They serve caches and the code generator's process, and are no stored format.
#pragma once

#include "ir/region.h"
#include "support/bytes.h"

namespace drywave::ir {

/// Leaves out what generated code does not depend on: errors, lane functions and matrix layouts.
Bytes serialise(const Region& region);
Region deserialise(ByteView bytes);

/// With those too. Only the very binary that wrote the bytes may read them.
Bytes serialiseWhole(const Region& region);
Region deserialiseWhole(ByteView bytes);

} // namespace drywave::ir
