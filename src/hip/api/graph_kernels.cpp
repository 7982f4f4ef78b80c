#include "hip/api/graphs.h"
#include "hip/api/launches.h"

namespace drywave::hip {

/// hipKernelNodeParams.
struct KernelParameters {
  Dim3 block;
  void** extra;
  const void* entry;
  Dim3 grid;
  void** arguments;
  unsigned sharedBytes;
};

/// hipKernelNodeAttrID and hipKernelNodeAttrValue.
enum class KernelAttribute : int { AccessWindow = 1, Cooperative = 2, Priority = 8 };
union KernelAttributeValue {
  KernelHints::Window window;
  int number;
};

namespace {

/// Pointers into the node's own copy of the arguments, which last until the node changes.
struct ArgumentPointers {
  std::vector<void*> pointers;
  size_t bytes = 0;
};

KernelParameters kernelParametersOf(Node& node) {
  KernelLaunch& kernel = node.as<KernelLaunch>();
  device::Launch& launch = kernel.launch;
  KernelParameters parameters{launch.block,        nullptr, kernel.entry,
                              launch.workgroups(), nullptr, launch.dynamicLdsBytes};

  if (!node.given.has_value())
    node.given = ArgumentPointers();
  auto& [pointers, bytes] = std::any_cast<ArgumentPointers&>(node.given);
  pointers.clear();
  bytes = launch.arguments.size();
  if (!launch.kernel->hasMetadata) { // Then they can only be told as one buffer, among keys.
    const auto key = [](uintptr_t number) { return reinterpret_cast<void*>(number); };
    pointers = {key(1), launch.arguments.data(), key(2), &bytes, key(3)};
    parameters.extra = pointers.data();
    return parameters;
  }

  for (const object::KernelArgument& argument : launch.kernel->arguments)
    if (!argument.hidden())
      bytes = std::max<size_t>(bytes, argument.offset + argument.size);
  launch.arguments.resize(bytes);
  for (const object::KernelArgument& argument : launch.kernel->arguments)
    if (!argument.hidden())
      pointers.push_back(launch.arguments.data() + argument.offset);
  parameters.arguments = pointers.data();
  return parameters;
}

/// A node whose parameters change stays cooperative, since that is an attribute.
bool isCooperative(const Node* node) {
  const auto* kernel = Node::exists(node) ? std::get_if<KernelLaunch>(&node->work) : nullptr;
  return kernel != nullptr && kernel->launch.cooperative;
}

void check(const KernelHints::Window& window) {
  constexpr int persisting = 2;
  require(window.hitRatio >= 0 && window.hitRatio <= 1 && window.onHit >= 0 && window.onHit <= persisting &&
          window.onMiss >= 0 && window.onMiss < persisting);
  require(window.bytes == 0); // AMD's devices report that their largest window is empty.
}

void setCooperative(KernelLaunch& kernel, bool cooperative) {
  device::Launch launch = kernel.launch;
  launch.cooperative = cooperative;
  kernel.gpu->validate(launch);
  kernel.launch.cooperative = cooperative;
}

} // namespace

MakeContents kernelNode(const void* parameters, const Node* replaced) {
  return [=](Runtime& runtime) -> Contents {
    const KernelParameters& given = required(static_cast<const KernelParameters*>(parameters));
    require(given.entry != nullptr);
    const LaunchShape shape{given.grid, given.block, given.sharedBytes, isCooperative(replaced)};
    return {checkedLaunch(runtime, runtime.gpu(), given.entry, shape, given.arguments, given.extra)};
  };
}

extern "C" {

Status hipGraphAddKernelNode(Node** node, Graph* graph, Node* const* after, size_t count, const void* parameters) {
  return addNode({node, graph, after, count}, kernelNode(parameters, nullptr));
}

Status hipGraphKernelNodeSetParams(Node* node, const void* parameters) {
  return changeNode(node, kernelNode(parameters, node));
}

Status hipGraphExecKernelNodeSetParams(ExecutableGraph* executable, Node* node, const void* parameters) {
  return changeTwin(executable, node, kernelNode(parameters, node));
}

Status hipGraphKernelNodeGetParams(Node* node, KernelParameters* parameters) {
  return graphCall([&](Runtime&) { required(parameters) = kernelParametersOf(Node::find(node)); });
}

Status hipGraphKernelNodeSetAttribute(Node* handle, KernelAttribute attribute, const KernelAttributeValue* value) {
  return graphCall([&](Runtime&) {
    Node& node = Node::find(handle);
    require(node.type() == NodeType::Kernel && value != nullptr);
    if (attribute == KernelAttribute::AccessWindow) {
      check(value->window);
      node.hints.window = value->window;
    } else if (attribute == KernelAttribute::Cooperative) {
      setCooperative(node.as<KernelLaunch>(), value->number != 0);
      node.hints.cooperative = value->number;
    } else {
      require(attribute == KernelAttribute::Priority && value->number >= -1 && value->number <= 1);
      node.hints.priority = value->number;
    }
  });
}

Status hipGraphKernelNodeGetAttribute(Node* handle, KernelAttribute attribute, KernelAttributeValue* value) {
  return graphCall([&](Runtime&) {
    const Node& node = Node::find(handle);
    require(node.type() == NodeType::Kernel && value != nullptr);
    if (attribute == KernelAttribute::AccessWindow) {
      value->window = node.hints.window;
    } else if (attribute == KernelAttribute::Cooperative) {
      value->number = isCooperative(&node) ? node.hints.cooperative : 0;
    } else {
      require(attribute == KernelAttribute::Priority);
      value->number = node.hints.priority;
    }
  });
}

Status hipGraphKernelNodeCopyAttributes(Node* from, Node* to) {
  return graphCall([&](Runtime&) {
    setCooperative(Node::find(to).as<KernelLaunch>(), Node::find(from).as<KernelLaunch>().launch.cooperative);
    to->hints = from->hints;
  });
}

} // extern "C"
} // namespace drywave::hip
