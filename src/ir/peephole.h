#pragma once

#include "ir/builder.h"

namespace drywave::ir {

/// A simpler value that equals the pure `node`, or none. It may put the node's operands in their canonical order.
Value peephole(Builder& builder, Node& node);

/// The 64-bit operation whose halves are `low` and `high`, or none.
Value recoverWide(Builder& builder, Value low, Value high);

} // namespace drywave::ir
