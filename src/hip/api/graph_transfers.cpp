// Nodes that copy and fill.
#include "hip/api/graphs.h"
#include "hip/api/transfer.h"

namespace drywave::hip {

/// hipMemsetParams. The width counts values.
struct FillParameters {
  void* to;
  unsigned valueBytes;
  size_t height, pitch;
  unsigned value;
  size_t width;
};

/// HIP_MEMSET_NODE_PARAMS, which HIP 7 gave up for the structure above.
struct DriverFillParameters {
  void* to;
  size_t pitch;
  unsigned value, valueBytes;
  size_t width, height;
};

namespace {

/// Unlike a stream, a graph believes the direction that it is told, and has no use for a copy of nothing.
Contents checkedLine(Runtime& runtime, const Copy& copy) {
  require(!copy.extent.isEmpty());
  const bool toDevice = runtime.allocations.find(copy.to.start).has_value();
  const bool fromDevice = runtime.allocations.find(copy.from.start).has_value();
  require(toDevice == fromDevice || copy.kind == CopyKind::Default ||
          copy.kind == (toDevice ? CopyKind::HostToDevice : CopyKind::DeviceToHost));
  return {copy};
}

MakeContents lineNode(void* to, const void* from, size_t size, CopyKind kind) {
  return [=](Runtime& runtime) { return checkedLine(runtime, checkedCopy(runtime, to, from, size, kind)); };
}

MakeContents toSymbolNode(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind) {
  return [=](Runtime& runtime) {
    return checkedLine(runtime, checkedCopyToSymbol(runtime, symbol, from, size, offset, kind));
  };
}

MakeContents fromSymbolNode(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind) {
  return [=](Runtime& runtime) {
    return checkedLine(runtime, checkedCopyFromSymbol(runtime, to, symbol, size, offset, kind));
  };
}

/// A node may be added that copies memory onto itself, but none may be changed to.
MakeContents toElsewhere(MakeContents make) {
  return [make = std::move(make)](Runtime& runtime) {
    Contents contents = make(runtime);
    require(get<Copy>(contents.work).to.start != get<Copy>(contents.work).from.start);
    return contents;
  };
}

/// A twin keeps its direction, and for a symbol AMD's runtime takes a wrong one for an attempt to change it.
Status changeSymbolTwin(ExecutableGraph* executable, Node* node, MakeContents make) {
  const Status status = changeTwin(executable, node, toElsewhere(std::move(make)));
  return status == Status::InvalidMemcpyDirection ? endCall(Status::InvalidValue) : status;
}

MakeContents driverCopyNode(const void* parameters) {
  return [=](Runtime& runtime) -> Contents {
    const DriverCopy3d given = readDriverCopy3d(parameters);
    return {checkedCopy(runtime, given), given};
  };
}

size_t rowsOf(const Box& box, Extent extent) {
  return box.slicePitch != 0 ? box.slicePitch / box.pitch : extent.height;
}

Copy3d copyParametersOf(Node& node) {
  const Copy& copy = node.as<Copy>();
  if (const auto* given = std::any_cast<Copy3d>(&node.given))
    return *given;
  const auto side = [&](const Box& box) {
    return Pitched{box.start, box.pitch, copy.extent.width, rowsOf(box, copy.extent)};
  };
  return {.from = side(copy.from), .to = side(copy.to), .extent = copy.extent, .kind = copy.kind};
}

DriverCopy3d driverParametersOf(Node& node) {
  const Copy& copy = node.as<Copy>();
  if (const auto* given = std::any_cast<DriverCopy3d>(&node.given))
    return *given;
  constexpr int unified = 11;
  const auto side = [&](const Box& box) -> DriverCopy3d::Side {
    return {.pointers = {.type = unified, .device = box.start}, .pitch = box.pitch, .height = rowsOf(box, copy.extent)};
  };
  return {side(copy.from), side(copy.to), copy.extent.width, copy.extent.height, copy.extent.depth};
}

Contents checkedFillNode(Runtime& runtime, const FillParameters& given) {
  require(given.valueBytes == 1 || given.valueBytes == 2 || given.valueBytes == 4);
  require(given.width != 0 && given.height != 0 && given.width <= SIZE_MAX / given.valueBytes);
  const Extent extent{given.width * given.valueBytes, given.height};
  const Box box{given.to, given.height == 1 ? extent.width : given.pitch};
  return {checkedFill(runtime, box, extent, given.value, given.valueBytes), given};
}

MakeContents driverFillNode(const void* parameters) {
  if (programVersion() >= 7)
    return fillNode(parameters);
  return [=](Runtime& runtime) {
    const DriverFillParameters& given = required(static_cast<const DriverFillParameters*>(parameters));
    return checkedFillNode(runtime, {given.to, given.valueBytes, given.height, given.pitch, given.value, given.width});
  };
}

FillParameters fillParametersOf(Node& node) {
  const Fill& fill = node.as<Fill>();
  if (const auto* given = std::any_cast<FillParameters>(&node.given))
    return *given;
  return {fill.to.start, fill.valueBytes, fill.extent.height,
          fill.to.pitch, fill.value,      fill.extent.width / fill.valueBytes};
}

} // namespace

MakeContents copyNode(const void* parameters) {
  return [=](Runtime& runtime) -> Contents {
    const Copy3d& given = required(static_cast<const Copy3d*>(parameters));
    return {checkedCopy(runtime, given), given};
  };
}

MakeContents fillNode(const void* parameters) {
  return [=](Runtime& runtime) {
    return checkedFillNode(runtime, required(static_cast<const FillParameters*>(parameters)));
  };
}

extern "C" {

Status hipGraphAddMemcpyNode(Node** node, Graph* graph, Node* const* after, size_t count, const void* parameters) {
  return addNode({node, graph, after, count}, copyNode(parameters));
}
Status hipGraphMemcpyNodeSetParams(Node* node, const void* parameters) {
  return changeNode(node, copyNode(parameters));
}
Status hipGraphExecMemcpyNodeSetParams(ExecutableGraph* executable, Node* node, const void* parameters) {
  return changeTwin(executable, node, copyNode(parameters));
}
Status hipGraphMemcpyNodeGetParams(Node* node, Copy3d* parameters) {
  return graphCall([&](Runtime&) { required(parameters) = copyParametersOf(Node::find(node)); });
}

Status hipDrvGraphAddMemcpyNode(Node** node, Graph* graph, Node* const* after, size_t count, const void* parameters) {
  return addNode({node, graph, after, count}, driverCopyNode(parameters));
}
Status hipDrvGraphMemcpyNodeSetParams(Node* node, const void* parameters) {
  return changeNode(node, driverCopyNode(parameters));
}
Status hipDrvGraphExecMemcpyNodeSetParams(ExecutableGraph* executable, Node* node, const void* parameters) {
  return changeTwin(executable, node, driverCopyNode(parameters));
}
Status hipDrvGraphMemcpyNodeGetParams(Node* node, DriverCopy3d* parameters) {
  return graphCall([&](Runtime&) { required(parameters) = driverParametersOf(Node::find(node)); });
}

Status hipGraphAddMemcpyNode1D(Node** node, Graph* graph, Node* const* after, size_t count, void* to, const void* from,
                               size_t size, CopyKind kind) {
  return addNode({node, graph, after, count}, lineNode(to, from, size, kind));
}
Status hipGraphMemcpyNodeSetParams1D(Node* node, void* to, const void* from, size_t size, CopyKind kind) {
  return changeNode(node, toElsewhere(lineNode(to, from, size, kind)));
}
Status hipGraphExecMemcpyNodeSetParams1D(ExecutableGraph* executable, Node* node, void* to, const void* from,
                                         size_t size, CopyKind kind) {
  return changeTwin(executable, node, toElsewhere(lineNode(to, from, size, kind)));
}

Status hipGraphAddMemcpyNodeToSymbol(Node** node, Graph* graph, Node* const* after, size_t count, const void* symbol,
                                     const void* from, size_t size, size_t offset, CopyKind kind) {
  return addNode({node, graph, after, count}, toSymbolNode(symbol, from, size, offset, kind));
}
Status hipGraphMemcpyNodeSetParamsToSymbol(Node* node, const void* symbol, const void* from, size_t size, size_t offset,
                                           CopyKind kind) {
  return changeNode(node, toElsewhere(toSymbolNode(symbol, from, size, offset, kind)));
}
Status hipGraphExecMemcpyNodeSetParamsToSymbol(ExecutableGraph* executable, Node* node, const void* symbol,
                                               const void* from, size_t size, size_t offset, CopyKind kind) {
  return changeSymbolTwin(executable, node, toSymbolNode(symbol, from, size, offset, kind));
}

Status hipGraphAddMemcpyNodeFromSymbol(Node** node, Graph* graph, Node* const* after, size_t count, void* to,
                                       const void* symbol, size_t size, size_t offset, CopyKind kind) {
  return addNode({node, graph, after, count}, fromSymbolNode(to, symbol, size, offset, kind));
}
Status hipGraphMemcpyNodeSetParamsFromSymbol(Node* node, void* to, const void* symbol, size_t size, size_t offset,
                                             CopyKind kind) {
  return changeNode(node, toElsewhere(fromSymbolNode(to, symbol, size, offset, kind)));
}
Status hipGraphExecMemcpyNodeSetParamsFromSymbol(ExecutableGraph* executable, Node* node, void* to, const void* symbol,
                                                 size_t size, size_t offset, CopyKind kind) {
  return changeSymbolTwin(executable, node, fromSymbolNode(to, symbol, size, offset, kind));
}

Status hipGraphAddMemsetNode(Node** node, Graph* graph, Node* const* after, size_t count, const void* parameters) {
  return addNode({node, graph, after, count}, fillNode(parameters));
}
Status hipGraphMemsetNodeSetParams(Node* node, const void* parameters) {
  return changeNode(node, fillNode(parameters));
}
Status hipGraphExecMemsetNodeSetParams(ExecutableGraph* executable, Node* node, const void* parameters) {
  return changeTwin(executable, node, fillNode(parameters));
}
Status hipGraphMemsetNodeGetParams(Node* node, FillParameters* parameters) {
  return graphCall([&](Runtime&) { required(parameters) = fillParametersOf(Node::find(node)); });
}

Status hipDrvGraphAddMemsetNode(Node** node, Graph* graph, Node* const* after, size_t count, const void* parameters) {
  return addNode({node, graph, after, count}, driverFillNode(parameters));
}
Status hipDrvGraphExecMemsetNodeSetParams(ExecutableGraph* executable, Node* node, const void* parameters) {
  return changeTwin(executable, node, driverFillNode(parameters));
}

} // extern "C"
} // namespace drywave::hip
