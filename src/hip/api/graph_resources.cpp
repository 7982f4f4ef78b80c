// What graphs own: the memory that their nodes allocate, and the program's own objects.
#include "hip/api/graphs.h"
#include "hip/api/location.h"

#include <climits>

namespace drywave::hip {
namespace {

/// hipMemAllocNodeParams.
struct AllocationParameters {
  int allocationType, handleTypes;
  Location location;
  uint8_t otherPoolProperties[72];
  const AccessRule* rules;
  size_t ruleCount, size;
  void* address;
};

struct GivenAllocation {
  AllocationParameters parameters;
  std::vector<AccessRule> rules;
};

AllocationParameters allocationParametersOf(Node& node) {
  const Buffer& buffer = node.as<Allocate>().reservation->buffer();
  const auto* given = std::any_cast<GivenAllocation>(&node.given);
  if (given == nullptr)
    return {pinnedAllocation, 0, {Location::onDevice, buffer.device}, {}, nullptr, 0, buffer.size, buffer.pointer()};
  AllocationParameters parameters = given->parameters;
  parameters.rules = given->rules.data();
  return parameters;
}

uint64_t GraphMemory::Usage::* figureOf(unsigned attribute) {
  using Usage = GraphMemory::Usage;
  constexpr std::array figures{&Usage::used, &Usage::mostUsed, &Usage::reserved, &Usage::mostReserved};
  require(attribute < figures.size());
  return figures[attribute];
}

/// As in AMD's runtime, nothing happens to an object that has gone.
Status withUserObject(UserObject* handle, unsigned count,
                      const std::function<void(References& program, const std::shared_ptr<UserObject>&)>& action) {
  return graphCall([&](Runtime& runtime) {
    require(handle != nullptr && count != 0 && count <= INT_MAX);
    if (const auto object = UserObject::exists(handle) ? handle->weak_from_this().lock() : nullptr)
      action(runtime.part<OwnedGraphs>().userObjects, object);
  });
}

} // namespace

MakeContents allocationNode(void* parameters) {
  return [=](Runtime& runtime) -> Contents {
    AllocationParameters& given = required(static_cast<AllocationParameters*>(parameters));
    given.address = nullptr;
    require(given.allocationType == pinnedAllocation && (given.rules != nullptr || given.ruleCount == 0));
    Gpu& owner = given.location.gpu(runtime);
    std::vector<AccessRule> rules(given.rules, given.rules + given.ruleCount);
    for (const AccessRule& rule : rules)
      require(rule.isValid() && runtime.gpus.has(rule.location.ordinal()));

    const auto reservation = runtime.part<GraphMemory>().reserve(owner, given.size);
    given.address = reservation->buffer().pointer();
    for (const AccessRule& rule : rules)
      if (rule.location.id != owner.ordinal)
        runtime.allocations.setAccess(given.address, rule.location.gpu(runtime), rule.access);
    return {Allocate{reservation}, GivenAllocation{given, std::move(rules)}};
  };
}

MakeContents freeNode(void* address) {
  return [=](Runtime& runtime) -> Contents {
    require(runtime.part<GraphMemory>().has(address));
    return {Free{address}};
  };
}

extern "C" {

Status hipGraphAddMemAllocNode(Node** node, Graph* graph, Node* const* after, size_t count, void* parameters) {
  return addNode({node, graph, after, count}, allocationNode(parameters));
}

Status hipGraphMemAllocNodeGetParams(Node* node, void* parameters) {
  return graphCall([&](Runtime&) {
    required(static_cast<AllocationParameters*>(parameters)) = allocationParametersOf(Node::find(node));
  });
}

Status hipGraphAddMemFreeNode(Node** node, Graph* graph, Node* const* after, size_t count, void* address) {
  return addNode({node, graph, after, count}, freeNode(address));
}

Status hipGraphMemFreeNodeGetParams(Node* node, void** address) {
  return graphCall([&](Runtime&) { required(address) = Node::find(node).as<Free>().address; });
}

Status hipDeviceGetGraphMemAttribute(int device, unsigned attribute, uint64_t* value) {
  return call([&](Runtime& runtime) {
    const GraphMemory::Usage usage = runtime.part<GraphMemory>().usage(runtime.gpus[device]);
    required(value) = usage.*figureOf(attribute);
  });
}

Status hipDeviceSetGraphMemAttribute(int device, unsigned attribute, const uint64_t* value) {
  return call([&](Runtime& runtime) {
    const Gpu& gpu = runtime.gpus[device];
    const auto figure = figureOf(attribute);
    require(figure == &GraphMemory::Usage::mostUsed || figure == &GraphMemory::Usage::mostReserved);
    require(required(value) == 0);
    runtime.part<GraphMemory>().resetMost(gpu, figure);
  });
}

Status hipDeviceGraphMemTrim(int device) {
  return call([&](Runtime& runtime) { runtime.part<GraphMemory>().trim(runtime.gpus[device]); });
}

Status hipUserObjectCreate(UserObject** handle, void* data, void (*destroy)(void*), unsigned count, unsigned flags) {
  return graphCall([&](Runtime& runtime) {
    constexpr unsigned noDestructorSync = 1;
    require(handle != nullptr && destroy != nullptr && count != 0 && count <= INT_MAX && flags == noDestructorSync);
    const auto object = std::make_shared<UserObject>(HostCall{destroy, data});
    runtime.part<OwnedGraphs>().userObjects.retain(object, count);
    *handle = object.get();
  });
}

Status hipUserObjectRetain(UserObject* handle, unsigned count) {
  return withUserObject(handle, count, [&](References& program, const auto& object) { program.retain(object, count); });
}

Status hipUserObjectRelease(UserObject* handle, unsigned count) {
  return withUserObject(handle, count,
                        [&](References& program, const auto& object) { program.release(object, count); });
}

Status hipGraphRetainUserObject(Graph* graph, UserObject* handle, unsigned count, unsigned flags) {
  return withUserObject(handle, count, [&](References& program, const auto& object) {
    constexpr unsigned move = 1;
    require(flags <= move);
    Graph::find(graph).userObjects.retain(object, count);
    if (flags == move)
      program.release(object, count);
  });
}

Status hipGraphReleaseUserObject(Graph* graph, UserObject* handle, unsigned count) {
  return withUserObject(
      handle, count, [&](References&, const auto& object) { Graph::find(graph).userObjects.release(object, count); });
}

} // extern "C"
} // namespace drywave::hip
