#pragma once

#include "ir/builder.h"

namespace drywave::ir {

/// The bits that may be set in the result of `node`, given what `builder` knows of its operands.
uint64_t possibleBitsOf(const Builder& builder, const Node& node);

} // namespace drywave::ir
