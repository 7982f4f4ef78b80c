// The frames around HIP's functions for graphs.
//
// Most come in threes: one adds a node, one changes it, and one changes its twin in an executable graph. Each hands
// over a function that checks the program's parameters and makes the node's contents of them.
#pragma once

#include "hip/api/call.h"
#include "hip/graph/executable.h"

namespace drywave::hip {

/// What the program must release itself. Other graphs belong to a node or to a capture.
struct OwnedGraphs {
  explicit OwnedGraphs(Runtime& /*runtime*/) {}

  Handles<Graph> graphs;
  Handles<ExecutableGraph> executables;
  References userObjects;
};

Status graphCall(const std::function<void(Runtime&)>& body);

ExecutableGraph& findExecutable(Runtime& runtime, const ExecutableGraph* handle);
std::span<Node* const> nodeList(Node* const* nodes, size_t count);

/// Where a new node goes.
struct Placement {
  Node** result;
  Graph* graph;
  Node* const* dependencies;
  size_t count;
};

using MakeContents = std::function<Contents(Runtime&)>;

Status addNode(const Placement& placement, const MakeContents& make);
Status changeNode(Node* node, const MakeContents& make);
Status changeTwin(ExecutableGraph* executable, Node* node, const MakeContents& make);

// For the calls that take the parameters of any type of node.
MakeContents kernelNode(const void* parameters, const Node* replaced);
MakeContents copyNode(const void* parameters);
MakeContents fillNode(const void* parameters);
MakeContents allocationNode(void* parameters);
MakeContents freeNode(void* address);

} // namespace drywave::hip
