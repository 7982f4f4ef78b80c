#pragma once

#include "hip/graph/graph.h"

namespace drywave::hip {

/// hipGraphExecUpdateResult.
enum class Difference : int {
  None = 0,
  Topology = 2,
  NodeType = 3,
  Parameters = 5,
  Device = 7,
};

struct Mismatch {
  Difference difference = Difference::None;
  Node* node = nullptr; ///< Of the new graph, if one is to blame.

  explicit operator bool() const { return difference != Difference::None; }
};

/// A copy of a graph whose shape is fixed. A launch submits its nodes to one stream, one after another.
class ExecutableGraph {
public:
  static constexpr uint64_t autoFree = 1, upload = 2, deviceLaunch = 4, useNodePriority = 8;

  ExecutableGraph(const Graph& graph, uint64_t flags);

  /// Its copy of a node of the graph that it was made from, or of one of that graph's children.
  Node& twinOf(const Node& node) const;

  /// Each of these changes nothing if it finds a mismatch. Launches that are already queued keep the old work.
  Mismatch update(const Graph& graph);
  Mismatch update(Node& twin, const Contents& contents);

  /// It comes after this graph's earlier launches, in whichever stream they were.
  void launch(Runtime& runtime, Stream& stream);

  const uint64_t flags;

private:
  /// Notes the nodes of one of its graphs and of that graph's children.
  void index(const Graph& graph);
  Mismatch compare(const Graph& present, const Graph& wanted) const;
  Mismatch compare(const Work& present, const Work& wanted) const;
  void assign(Graph& present, const Graph& wanted);
  void assign(Node& present, const Contents& wanted);
  void gather(const Graph& graph, std::vector<Operation>& operations) const;

  std::shared_ptr<Graph> graph_;
  std::unordered_map<const Graph*, std::vector<Node*>> orders_;
  std::unordered_map<uint64_t, Node*> twins_; ///< By the id of the node's source.
  Marker lastLaunch_;
};

} // namespace drywave::hip
