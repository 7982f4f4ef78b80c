#include "hip/api/graphs.h"

#include <bit>

namespace drywave::hip {

/// hipGraphInstantiateParams.
struct InstantiateParameters {
  Node* failedNode;
  uint64_t flags;
  int failed;
  Stream* uploadStream;
};

namespace {

void instantiate(Runtime& runtime, ExecutableGraph** result, Graph* handle, uint64_t flags, uint64_t allowedFlags) {
  Graph& graph = Graph::find(handle);
  require(result != nullptr && (flags & ~allowedFlags) == 0 && std::popcount(flags) <= 1);
  require(graph.instance.expired() || !graph.managesMemory(), Status::NotSupported);
  const auto executable = std::make_shared<ExecutableGraph>(graph, flags);
  graph.instance = executable;
  *result = runtime.part<OwnedGraphs>().executables.add(executable);
}

Node& switchableTwin(Runtime& runtime, ExecutableGraph* executable, Node* node) {
  Node& twin = findExecutable(runtime, executable).twinOf(Node::find(node));
  require(twin.type() == NodeType::Kernel || twin.type() == NodeType::Copy || twin.type() == NodeType::Fill);
  return twin;
}

} // namespace

ExecutableGraph& findExecutable(Runtime& runtime, const ExecutableGraph* handle) {
  return *runtime.part<OwnedGraphs>().executables.find(handle, Status::InvalidValue);
}

Status changeTwin(ExecutableGraph* handle, Node* node, const MakeContents& make) {
  return graphCall([&](Runtime& runtime) {
    const Contents contents = make(runtime);
    ExecutableGraph& executable = findExecutable(runtime, handle);
    Node& twin = executable.twinOf(Node::find(node));
    require(twin.type() == typeOf(contents.work));
    // AMD's runtime has no better word for a child graph of another shape.
    require(!executable.update(twin, contents),
            twin.type() == NodeType::Graph ? Status::Unknown : Status::InvalidValue);
  });
}

extern "C" {

Status hipGraphInstantiateWithFlags(ExecutableGraph** result, Graph* graph, uint64_t flags) {
  return graphCall([&](Runtime& runtime) {
    instantiate(runtime, result, graph, flags, ExecutableGraph::autoFree | ExecutableGraph::useNodePriority);
  });
}

Status hipGraphInstantiate(ExecutableGraph** result, Graph* graph) {
  return hipGraphInstantiateWithFlags(result, graph, 0);
}

Status hipGraphInstantiateWithParams(ExecutableGraph** result, Graph* graph, InstantiateParameters* parameters) {
  return graphCall([&](Runtime& runtime) {
    required(parameters).failed = 1;
    parameters->failedNode = nullptr;
    if ((parameters->flags & ExecutableGraph::upload) != 0)
      runtime.streams.find(parameters->uploadStream);
    instantiate(runtime, result, graph, parameters->flags, 2 * ExecutableGraph::useNodePriority - 1);
    parameters->failed = 0;
  });
}

Status hipGraphExecDestroy(ExecutableGraph* executable) {
  return graphCall(
      [&](Runtime& runtime) { runtime.part<OwnedGraphs>().executables.remove(executable, Status::InvalidValue); });
}

Status hipGraphExecGetFlags(ExecutableGraph* executable, uint64_t* flags) {
  return graphCall([&](Runtime& runtime) { required(flags) = findExecutable(runtime, executable).flags; });
}

/// The graph is already where it will run.
Status hipGraphUpload(ExecutableGraph* executable, Stream* stream) {
  return graphCall([&](Runtime& runtime) {
    findExecutable(runtime, executable);
    runtime.streams.find(stream);
  });
}

Status hipGraphLaunch(ExecutableGraph* handle, Stream* streamHandle) {
  return graphCall([&](Runtime& runtime) {
    runtime.checkHealth();
    ExecutableGraph& executable = findExecutable(runtime, handle);
    const std::shared_ptr<Stream> stream = runtime.streams.find(streamHandle);
    if (const std::shared_ptr<Capture> capture = stream->capture()) {
      capture->invalidate();
      throw Refusal{Status::StreamCaptureUnsupported, "a graph cannot be launched in a stream that is being captured"};
    }
    executable.launch(runtime, *stream);
  });
}

Status hipGraphExecUpdate(ExecutableGraph* executable, Graph* graph, Node** failedNode, Difference* difference) {
  return graphCall([&](Runtime& runtime) {
    require(failedNode != nullptr && difference != nullptr);
    const Mismatch mismatch = findExecutable(runtime, executable).update(Graph::find(graph));
    *failedNode = mismatch.node;
    *difference = mismatch.difference;
    require(!mismatch, Status::GraphExecUpdateFailure);
  });
}

Status hipGraphNodeSetEnabled(ExecutableGraph* executable, Node* node, unsigned enabled) {
  return graphCall([&](Runtime& runtime) { switchableTwin(runtime, executable, node).enabled = enabled != 0; });
}

Status hipGraphNodeGetEnabled(ExecutableGraph* executable, Node* node, unsigned* enabled) {
  return graphCall([&](Runtime& runtime) { required(enabled) = switchableTwin(runtime, executable, node).enabled; });
}

} // extern "C"
} // namespace drywave::hip
