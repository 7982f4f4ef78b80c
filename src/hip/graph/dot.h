#pragma once

#include "hip/graph/graph.h"

namespace drywave::hip {

/// The graph in Graphviz's language. `flags` are hipGraphDebugDotFlags, which add details to the nodes.
std::string describeAsDot(const Allocations& allocations, const Graph& graph, unsigned flags);

} // namespace drywave::hip
