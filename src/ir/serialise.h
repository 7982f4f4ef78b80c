// A region as bytes, to hand to the code generator's process and to key its cache. The bytes leave out what
// generated code does not depend on: errors, lane functions and matrix layouts. They are not a stored format.
#pragma once

#include "ir/region.h"
#include "support/bytes.h"

namespace drywave::ir {

Bytes serialise(const Region& region);
Region deserialise(ByteView bytes);

} // namespace drywave::ir
