// A graph is work that has been written down instead of done: operations, and which must come before which.
//
// Programs reach nodes and graphs from any thread and by bare pointers, so one lock guards them all. Nothing waits
// for a stream while it holds that lock, and queued work never takes it.
#pragma once

#include "hip/graph/memory.h"
#include "hip/graph/user_object.h"

#include <any>
#include <span>

namespace drywave::hip {

class Graph;

[[nodiscard]] std::unique_lock<std::recursive_mutex> lockGraphs();

struct ChildGraph {
  std::shared_ptr<Graph> graph; ///< Each node has a copy of its own.
};

struct NoWork {};

struct Allocate {
  std::shared_ptr<GraphMemory::Reservation> reservation;
};

/// Each is a WriteValue or a WaitForValue.
struct ValueBatch {
  std::vector<Operation> operations;
};

/// What a node does. The alternatives are in the order of NodeType.
using Work = std::variant<KernelLaunch, Copy, Fill, HostCall, ChildGraph, NoWork, WaitForEvent, RecordEvent, Allocate,
                          Free, ValueBatch>;

/// hipGraphNodeType.
enum class NodeType : int {
  Kernel,
  Copy,
  Fill,
  Host,
  Graph,
  Empty,
  WaitForEvent,
  RecordEvent,
  Allocate = 10,
  Free,
  ValueBatch = 14,
};

NodeType typeOf(const Work& work);

struct Contents {
  Work work;
  /// The parameters as the program gave them, where it may ask for them again and `work` does not tell them.
  std::any given;
};

/// Hints to a GPU's caches and scheduler. They are kept, and have no effect.
struct KernelHints {
  /// hipAccessPolicyWindow.
  struct Window {
    void* start;
    int onHit;
    float hitRatio;
    int onMiss;
    size_t bytes;
  } window{};
  int priority = 0;
  int cooperative = 1; ///< The number by which the program said so, if the launch is.
};

class Node : public Live<Node>, public Contents {
public:
  Node(Graph& graph, Contents contents);

  NodeType type() const { return typeOf(work); }
  /// Refuses a node of another type.
  template <typename T>
  T& as() {
    return required(std::get_if<T>(&work));
  }

  Graph& graph;
  const uint64_t id;
  uint64_t sourceId = 0; ///< That of the node of which it is a copy.
  std::vector<Node*> dependencies, dependents;
  KernelHints hints;
  bool enabled = true;
};

class Graph : public Live<Graph>, public std::enable_shared_from_this<Graph> {
public:
  Graph() : Live(this) {}

  size_t size() const { return nodes_.size(); }
  /// In the order in which they were added.
  std::vector<Node*> nodes() const;
  /// Each after its dependencies. Refuses a graph with a cycle.
  std::vector<Node*> sorted() const;
  bool holds(const Node* node) const { return Node::exists(node) && &node->graph == this; }
  /// Whether a node allocates or frees. Such a graph cannot be copied, since the memory has one address.
  bool managesMemory() const;

  Node& add(Contents contents, std::span<Node* const> dependencies);
  void remove(Node& node);
  /// Each of these changes nothing unless it can make all the changes.
  void connect(std::span<Node* const> from, std::span<Node* const> to);
  void disconnect(std::span<Node* const> from, std::span<Node* const> to);

  /// With copies of its child graphs.
  std::shared_ptr<Graph> clone() const;

  References userObjects;
  std::weak_ptr<const void> instance; ///< The executable graph that was last made of it.

private:
  void checkEdges(std::span<Node* const> from, std::span<Node* const> to, bool mustExist) const;

  std::map<uint64_t, std::unique_ptr<Node>> nodes_; ///< By id.
};

} // namespace drywave::hip
