#include "hip/graph/executable.h"

namespace drywave::hip {
namespace {

/// A fill stays on its device, and only one of a single row may change its size.
bool canReplace(const Fill& present, const Fill& wanted) {
  const Allocations& allocations = Runtime::get().allocations;
  const std::optional<Buffer> before = allocations.find(present.to.start), after = allocations.find(wanted.to.start);
  if (before && after && before->device != after->device)
    return false;
  const Extent a = present.extent, b = wanted.extent;
  const bool sameRows = a.width == b.width && present.valueBytes == wanted.valueBytes;
  return a.height == b.height && a.depth == b.depth && (sameRows || a.height * a.depth == 1);
}

/// A node's addresses were checked when it was made, but the program may have freed the memory since.
void checkStillAllocated(const Allocations& allocations, const Operation& operation) {
  const auto check = [&](const Box& box, std::string_view what) {
    if (allocations.isDangling(box.start))
      throw Refusal{Status::InvalidValue, fmt::format("cannot launch a graph that {} freed memory", what)};
  };
  if (const auto* copy = std::get_if<Copy>(&operation)) {
    check(copy->to, "copies to");
    check(copy->from, "copies from");
  } else if (const auto* fill = std::get_if<Fill>(&operation)) {
    check(fill->to, "fills");
  }
}

/// A stream records only its own device's events, but a graph may record any.
Marker submit(Runtime& runtime, Stream& stream, Operation operation) {
  const auto* record = std::get_if<RecordEvent>(&operation);
  if (record == nullptr || record->event->device == stream.gpu.ordinal)
    return runtime.submit(stream, std::move(operation));
  const auto local = std::make_shared<Event>(stream.gpu.ordinal, record->event->flags, record->event->shared);
  Marker place = runtime.submit(stream, RecordEvent{local});
  record->event->update(local->latest());
  return place;
}

} // namespace

ExecutableGraph::ExecutableGraph(const Graph& graph, uint64_t flags) : flags(flags), graph_(graph.clone()) {
  index(*graph_);
}

void ExecutableGraph::index(const Graph& graph) {
  for (Node* node : orders_[&graph] = graph.sorted()) {
    twins_[node->sourceId] = node;
    if (const auto* child = std::get_if<ChildGraph>(&node->work))
      index(*child->graph);
  }
}

Node& ExecutableGraph::twinOf(const Node& node) const {
  const auto found = twins_.find(node.id);
  require(found != twins_.end());
  return *found->second;
}

/// Nodes are paired in sorted order. That order suits both graphs, so their edges need only agree in number.
Mismatch ExecutableGraph::compare(const Graph& present, const Graph& wanted) const {
  const std::vector<Node*>& ours = orders_.at(&present);
  const std::vector<Node*> theirs = wanted.sorted();
  if (ours.size() != theirs.size())
    return {Difference::Topology};
  for (size_t i = 0; i < ours.size(); ++i) {
    if (const Mismatch mismatch = compare(ours[i]->work, theirs[i]->work))
      return {mismatch.difference, theirs[i]};
    if (ours[i]->dependencies.size() != theirs[i]->dependencies.size())
      return {Difference::Topology, theirs[i]};
  }
  return {};
}

Mismatch ExecutableGraph::compare(const Work& present, const Work& wanted) const {
  const auto unless = [](bool fits, Difference difference) { return Mismatch{fits ? Difference::None : difference}; };
  if (present.index() != wanted.index())
    return {Difference::NodeType};
  switch (typeOf(present)) {
  case NodeType::Kernel:
    return unless(get<KernelLaunch>(present).gpu == get<KernelLaunch>(wanted).gpu, Difference::Device);
  case NodeType::Copy:
    return unless(get<Copy>(present).kind == get<Copy>(wanted).kind, Difference::Parameters);
  case NodeType::Fill:
    return unless(canReplace(get<Fill>(present), get<Fill>(wanted)), Difference::Parameters);
  case NodeType::Graph:
    return compare(*get<ChildGraph>(present).graph, *get<ChildGraph>(wanted).graph);
  default:
    return {};
  }
}

void ExecutableGraph::assign(Graph& present, const Graph& wanted) {
  const std::vector<Node*> theirs = wanted.sorted();
  for (size_t i = 0; i < theirs.size(); ++i)
    assign(*orders_.at(&present)[i], *theirs[i]);
  present.userObjects = wanted.userObjects;
}

void ExecutableGraph::assign(Node& present, const Contents& wanted) {
  if (const auto* child = std::get_if<ChildGraph>(&wanted.work))
    assign(*present.as<ChildGraph>().graph, *child->graph);
  else
    present.work = wanted.work;
}

Mismatch ExecutableGraph::update(const Graph& graph) {
  const Mismatch mismatch = compare(*graph_, graph);
  if (!mismatch)
    assign(*graph_, graph);
  return mismatch;
}

Mismatch ExecutableGraph::update(Node& twin, const Contents& contents) {
  const Mismatch mismatch = compare(twin.work, contents.work);
  if (!mismatch)
    assign(twin, contents);
  return mismatch;
}

void ExecutableGraph::gather(const Graph& graph, std::vector<Operation>& operations) const {
  const auto add = [&]<typename T>(const T& work) {
    if constexpr (std::is_same_v<T, ChildGraph>)
      gather(*work.graph, operations);
    else if constexpr (std::is_same_v<T, ValueBatch>)
      operations.insert(operations.end(), work.operations.begin(), work.operations.end());
    else if constexpr (std::is_same_v<T, Allocate>)
      operations.emplace_back(Task{[work] { work.reservation->use(); }});
    else if constexpr (!std::is_same_v<T, NoWork>)
      operations.emplace_back(work);
  };
  for (const Node* node : orders_.at(&graph))
    if (node->enabled)
      std::visit(add, node->work);
  if (!graph.userObjects.isEmpty())
    operations.emplace_back(Task{[held = graph.userObjects]() mutable { held = {}; }, true});
}

void ExecutableGraph::launch(Runtime& runtime, Stream& stream) {
  std::vector<Operation> operations;
  if (lastLaunch_.stream.get() != &stream && !lastLaunch_.isReached())
    operations.emplace_back(Task{[earlier = lastLaunch_] { earlier.wait(); }, true});
  gather(*graph_, operations);

  for (const Operation& operation : operations)
    checkStillAllocated(runtime.allocations, operation);
  for (Operation& operation : operations)
    lastLaunch_ = submit(runtime, stream, std::move(operation));
}

} // namespace drywave::hip
