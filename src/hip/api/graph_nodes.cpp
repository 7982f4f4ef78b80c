// Nodes that call the host, hold a graph, use an event or write and wait for values, and the calls that take any type
// of node.
#include "hip/api/graphs.h"
#include "hip/api/stream_values.h"

namespace drywave::hip {

/// hipGraphNodeParams.
struct AnyParameters {
  NodeType type;
  int reserved[3];
  void* words[29]; ///< The type's own structure. For some, that is one pointer.
};

/// hipBatchMemOpNodeParams.
struct BatchParameters {
  void* context;
  unsigned count;
  const ValueOperation* descriptions;
  unsigned flags;
};

namespace {

struct GivenBatch {
  void* context;
  std::vector<ValueOperation> descriptions;
};

MakeContents batchNode(const BatchParameters* parameters) {
  return [=](Runtime& runtime) -> Contents {
    const auto& [context, count, descriptions, flags] = required(parameters);
    return {ValueBatch{checkedBatch(runtime, descriptions, count, flags)},
            GivenBatch{context, {descriptions, descriptions + count}}};
  };
}

/// A node that a capture has made holds one operation.
ValueOperation descriptionOf(const Operation& operation) {
  using enum ValueOperation::Kind;
  if (const auto* write = std::get_if<WriteValue>(&operation))
    return {write->bytes == 4 ? Write32 : Write64, write->address, write->value};
  const auto& wait = get<WaitForValue>(operation);
  return {wait.bytes == 4 ? Wait32 : Wait64, const_cast<void*>(wait.address), wait.value,
          std::to_underlying(wait.relation)};
}

BatchParameters batchParametersOf(Node& node) {
  const ValueBatch& batch = node.as<ValueBatch>();
  if (!node.given.has_value())
    node.given = GivenBatch{nullptr, {descriptionOf(batch.operations.front())}};
  const auto& [context, descriptions] = std::any_cast<GivenBatch&>(node.given);
  return {context, static_cast<unsigned>(descriptions.size()), descriptions.data(), 0};
}

MakeContents emptyNode() {
  return [](Runtime&) -> Contents { return {NoWork()}; };
}

MakeContents hostNode(const HostCall* parameters) {
  return [=](Runtime&) -> Contents {
    require(required(parameters).function != nullptr);
    return {*parameters};
  };
}

MakeContents childNode(const Graph* handle) {
  return [=](Runtime&) -> Contents {
    const Graph& graph = Graph::find(handle);
    require(!graph.managesMemory(), Status::NotSupported);
    return {ChildGraph{graph.clone()}};
  };
}

template <typename Use>
MakeContents eventNode(const Event* event) {
  return [=](Runtime& runtime) -> Contents { return {Use{runtime.events.find(event, Status::InvalidValue), true}}; };
}

template <typename Use>
Status tellEvent(const Node* node, Event** event) {
  return graphCall([&](Runtime&) { required(event) = Node::find(node).as<Use>().event.get(); });
}

MakeContents makerOf(AnyParameters& parameters, const Node* replaced) {
  void** const words = parameters.words;
  switch (parameters.type) {
  case NodeType::Kernel:
    return kernelNode(words, replaced);
  case NodeType::Copy:
    return copyNode(words + 2); // After flags and reserved words.
  case NodeType::Fill:
    return fillNode(words);
  case NodeType::Host:
    return hostNode(reinterpret_cast<const HostCall*>(words));
  case NodeType::Graph:
    return childNode(static_cast<const Graph*>(words[0]));
  case NodeType::Empty:
    return emptyNode();
  case NodeType::WaitForEvent:
    return eventNode<WaitForEvent>(static_cast<const Event*>(words[0]));
  case NodeType::RecordEvent:
    return eventNode<RecordEvent>(static_cast<const Event*>(words[0]));
  case NodeType::Allocate:
    require(replaced == nullptr, Status::NotSupported);
    return allocationNode(words);
  case NodeType::Free:
    require(replaced == nullptr, Status::NotSupported);
    return freeNode(words[0]);
  default:
    throw Refusal{Status::InvalidValue};
  }
}

MakeContents anyNode(AnyParameters* parameters, const Node* replaced) {
  return [=](Runtime& runtime) { return makerOf(required(parameters), replaced)(runtime); };
}

} // namespace

extern "C" {

Status hipGraphAddNode(Node** node, Graph* graph, Node* const* after, size_t count, AnyParameters* parameters) {
  return addNode({node, graph, after, count}, anyNode(parameters, nullptr));
}
Status hipGraphNodeSetParams(Node* node, AnyParameters* parameters) {
  return changeNode(node, anyNode(parameters, node));
}
Status hipGraphExecNodeSetParams(ExecutableGraph* executable, Node* node, AnyParameters* parameters) {
  return changeTwin(executable, node, anyNode(parameters, node));
}

Status hipGraphAddEmptyNode(Node** node, Graph* graph, Node* const* after, size_t count) {
  return addNode({node, graph, after, count}, emptyNode());
}

Status hipGraphAddHostNode(Node** node, Graph* graph, Node* const* after, size_t count, const HostCall* parameters) {
  return addNode({node, graph, after, count}, hostNode(parameters));
}
Status hipGraphHostNodeSetParams(Node* node, const HostCall* parameters) {
  return changeNode(node, hostNode(parameters));
}
Status hipGraphExecHostNodeSetParams(ExecutableGraph* executable, Node* node, const HostCall* parameters) {
  return changeTwin(executable, node, hostNode(parameters));
}
Status hipGraphHostNodeGetParams(Node* node, HostCall* parameters) {
  return graphCall([&](Runtime&) { required(parameters) = Node::find(node).as<HostCall>(); });
}

Status hipGraphAddChildGraphNode(Node** node, Graph* graph, Node* const* after, size_t count, Graph* child) {
  return addNode({node, graph, after, count}, childNode(child));
}
Status hipGraphExecChildGraphNodeSetParams(ExecutableGraph* executable, Node* node, Graph* child) {
  return changeTwin(executable, node, childNode(child));
}
Status hipGraphChildGraphNodeGetGraph(Node* node, Graph** child) {
  return graphCall([&](Runtime&) { required(child) = Node::find(node).as<ChildGraph>().graph.get(); });
}

Status hipGraphAddEventRecordNode(Node** node, Graph* graph, Node* const* after, size_t count, Event* event) {
  return addNode({node, graph, after, count}, eventNode<RecordEvent>(event));
}
Status hipGraphEventRecordNodeSetEvent(Node* node, Event* event) {
  return changeNode(node, eventNode<RecordEvent>(event));
}
Status hipGraphExecEventRecordNodeSetEvent(ExecutableGraph* executable, Node* node, Event* event) {
  return changeTwin(executable, node, eventNode<RecordEvent>(event));
}
Status hipGraphEventRecordNodeGetEvent(Node* node, Event** event) { return tellEvent<RecordEvent>(node, event); }

Status hipGraphAddEventWaitNode(Node** node, Graph* graph, Node* const* after, size_t count, Event* event) {
  return addNode({node, graph, after, count}, eventNode<WaitForEvent>(event));
}
Status hipGraphEventWaitNodeSetEvent(Node* node, Event* event) {
  return changeNode(node, eventNode<WaitForEvent>(event));
}
Status hipGraphExecEventWaitNodeSetEvent(ExecutableGraph* executable, Node* node, Event* event) {
  return changeTwin(executable, node, eventNode<WaitForEvent>(event));
}
Status hipGraphEventWaitNodeGetEvent(Node* node, Event** event) { return tellEvent<WaitForEvent>(node, event); }

Status hipGraphAddBatchMemOpNode(Node** node, Graph* graph, Node* const* after, size_t count,
                                 const BatchParameters* parameters) {
  return addNode({node, graph, after, count}, batchNode(parameters));
}
Status hipGraphBatchMemOpNodeSetParams(Node* node, const BatchParameters* parameters) {
  return changeNode(node, batchNode(parameters));
}
Status hipGraphExecBatchMemOpNodeSetParams(ExecutableGraph* executable, Node* node, const BatchParameters* parameters) {
  return changeTwin(executable, node, batchNode(parameters));
}
Status hipGraphBatchMemOpNodeGetParams(Node* node, BatchParameters* parameters) {
  return graphCall([&](Runtime&) { required(parameters) = batchParametersOf(Node::find(node)); });
}

} // extern "C"
} // namespace drywave::hip
