// The shape of graphs: their nodes and edges, whatever the nodes do.
#include "hip/api/graphs.h"

#include "hip/graph/dot.h"
#include "support/file.h"
#include "toolchain/toolchain.h"

#include <algorithm>

namespace drywave::hip {
namespace {

/// Without room for a list, only its length is told. Room that is left over is filled with nulls.
void tellNodes(std::span<Node* const> nodes, Node** room, size_t* count) {
  for (size_t i = 0; room != nullptr && i < required(count); ++i)
    room[i] = i < nodes.size() ? nodes[i] : nullptr;
  required(count) = room != nullptr ? std::min(*count, nodes.size()) : nodes.size();
}

/// Node types counted from 1 until HIP 5.2, and from 0 since. A program of version 5 does not tell which it means, so
/// it is taken to have been built with the headers on this machine.
int firstNodeType() {
  const auto headersCountFromOne = [] {
    const std::string header = toolchain::Toolchain::find().hipRoot + "/include/hip/hip_runtime_api.h";
    return isFile(header) && readTextFile(header).contains("hipGraphNodeTypeKernel = 1");
  };
  static const int first = programVersion() == 5 && headersCountFromOne() ? 1 : 0;
  return first;
}

} // namespace

Status graphCall(const std::function<void(Runtime&)>& body) {
  return query([&](Runtime& runtime) {
    const auto lock = lockGraphs();
    body(runtime);
  });
}

std::span<Node* const> nodeList(Node* const* nodes, size_t count) {
  require(nodes != nullptr || count == 0);
  return {nodes, count};
}

Status addNode(const Placement& placement, const MakeContents& make) {
  return graphCall([&](Runtime& runtime) {
    Node*& result = required(placement.result);
    Graph& graph = Graph::find(placement.graph);
    const std::span<Node* const> dependencies = nodeList(placement.dependencies, placement.count);
    result = &graph.add(make(runtime), dependencies);
  });
}

Status changeNode(Node* handle, const MakeContents& make) {
  return graphCall([&](Runtime& runtime) {
    Node& node = Node::find(handle);
    Contents contents = make(runtime);
    require(typeOf(contents.work) == node.type());
    static_cast<Contents&>(node) = std::move(contents);
  });
}

extern "C" {

Status hipGraphCreate(Graph** graph, unsigned flags) {
  return graphCall([&](Runtime& runtime) {
    require(graph != nullptr && flags == 0);
    *graph = runtime.part<OwnedGraphs>().graphs.add(std::make_shared<Graph>());
  });
}

Status hipGraphDestroy(Graph* graph) {
  return graphCall([&](Runtime& runtime) {
    require(graph != nullptr);
    runtime.part<OwnedGraphs>().graphs.remove(graph, Status::IllegalState);
  });
}

Status hipGraphClone(Graph** clone, Graph* handle) {
  return graphCall([&](Runtime& runtime) {
    const Graph& graph = Graph::find(handle);
    require(clone != nullptr);
    require(!graph.managesMemory(), Status::NotSupported);
    *clone = runtime.part<OwnedGraphs>().graphs.add(graph.clone());
  });
}

Status hipGraphNodeFindInClone(Node** twin, Node* original, Graph* clone) {
  return graphCall([&](Runtime&) {
    const std::vector<Node*> nodes = Graph::find(clone).nodes();
    const auto found = std::ranges::find(nodes, Node::find(original).id, &Node::sourceId);
    require(found != nodes.end());
    required(twin) = *found;
  });
}

Status hipGraphDestroyNode(Node* handle) {
  return graphCall([&](Runtime&) {
    Node& node = Node::find(handle);
    node.graph.remove(node);
  });
}

Status hipGraphNodeGetType(Node* node, int* type) {
  return graphCall([&](Runtime&) { required(type) = static_cast<int>(Node::find(node).type()) + firstNodeType(); });
}

Status hipGraphAddDependencies(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return graphCall([&](Runtime&) { Graph::find(graph).connect(nodeList(from, count), nodeList(to, count)); });
}

Status hipGraphRemoveDependencies(Graph* graph, Node* const* from, Node* const* to, size_t count) {
  return graphCall([&](Runtime&) { Graph::find(graph).disconnect(nodeList(from, count), nodeList(to, count)); });
}

Status hipGraphGetNodes(Graph* graph, Node** nodes, size_t* count) {
  return graphCall([&](Runtime&) { tellNodes(Graph::find(graph).nodes(), nodes, count); });
}

Status hipGraphGetRootNodes(Graph* graph, Node** nodes, size_t* count) {
  return graphCall([&](Runtime&) {
    std::vector<Node*> roots = Graph::find(graph).nodes();
    std::erase_if(roots, [](const Node* node) { return !node->dependencies.empty(); });
    tellNodes(roots, nodes, count);
  });
}

Status hipGraphNodeGetDependencies(Node* node, Node** nodes, size_t* count) {
  return graphCall([&](Runtime&) { tellNodes(Node::find(node).dependencies, nodes, count); });
}

Status hipGraphNodeGetDependentNodes(Node* node, Node** nodes, size_t* count) {
  return graphCall([&](Runtime&) { tellNodes(Node::find(node).dependents, nodes, count); });
}

Status hipGraphGetEdges(Graph* graph, Node** from, Node** to, size_t* count) {
  return graphCall([&](Runtime&) {
    require((from == nullptr) == (to == nullptr));
    std::vector<Node*> starts, ends;
    for (Node* node : Graph::find(graph).nodes()) {
      starts.insert(starts.end(), node->dependents.size(), node);
      ends.insert(ends.end(), node->dependents.begin(), node->dependents.end());
    }
    size_t room = required(count);
    tellNodes(starts, from, &room);
    tellNodes(ends, to, count);
  });
}

Status hipGraphDebugDotPrint(Graph* graph, const char* path, unsigned flags) {
  return graphCall([&](Runtime& runtime) {
    const std::string text = describeAsDot(runtime.allocations, Graph::find(graph), flags);
    require(path != nullptr);
    try {
      writeFile(path, text);
    } catch (const Error& error) {
      throw Refusal{Status::OperatingSystem, error.what()};
    }
  });
}

} // extern "C"
} // namespace drywave::hip
