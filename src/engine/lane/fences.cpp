// An acquire always shows in machine code, as a cache invalidation. A release often does not: where stores go through
// to the shared cache, waiting for them is enough. So a wait becomes a fence if a store may be in flight, and if the
// wave may later write something that other workgroups watch.

#include "engine/lane/fences.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace drywave::engine::lane {
namespace {

using ir::Node, ir::Op;

bool writesGlobally(const Node& node) {
  const ir::Space space = node.as<ir::Access>().space;
  return (node.op == Op::Store || node.op == Op::Atomic) && (space == ir::Space::Global || space == ir::Space::Flat);
}

bool publishes(const Node& node) { return writesGlobally(node) && node.as<ir::Access>().scope >= ir::Scope::Device; }

bool waitsFor(const Node& node, ir::Counter counter) {
  return node.op == Op::Wait && (node.as<ir::WaitCount>().counters >> std::to_underlying(counter) & 1) != 0;
}

class FencePlacement {
public:
  explicit FencePlacement(ir::Region& region) : region_(region), effects_(region.blocks.size()) {
    for (ir::Value value = 0; value < region.size(); ++value)
      if (const Node& node = region[value]; isAccess(node.op) || node.op == Op::Wait || node.op == Op::Fence)
        effects_[node.block].push_back(value);
  }

  void run() {
    const std::vector<bool> stores = findInFlight(Op::Store), atomics = findInFlight(Op::Atomic);
    const std::vector<bool> watched =
        flow(false, [](const Node& node, bool after) { return after || publishes(node); });
    for (ir::Value value = 0; value < region_.size(); ++value) {
      Node& node = region_.nodes[value];
      // Where loads and stores share a counter, most waits are for a load, and a loop of atomics releases nothing.
      const bool inFlight = stores[value] || (atomics[value] && !waitsFor(node, ir::Counter::Load));
      if (waitsFor(node, ir::Counter::Store) && inFlight && watched[value]) {
        node.op = Op::Fence;
        node.immediate = immediateOf(ir::Fence{.writesBack = true, .kept = true});
      } else if (auto fence = node.as<ir::Fence>(); node.op == Op::Fence && fence.scope >= ir::Scope::Device) {
        fence.kept = true;
        node.immediate = immediateOf(fence);
      }
    }
  }

private:
  std::vector<bool> findInFlight(Op write) const {
    return flow(true, [write](const Node& node, bool before) {
      const bool drains = waitsFor(node, ir::Counter::Store) && node.as<ir::WaitCount>().outstanding == 0;
      return (before && !drains) || (node.op == write && writesGlobally(node));
    });
  }

  /// For each effect, whether some path brings it a fact, which `step` carries past one effect.
  std::vector<bool> flow(bool forwards, const std::function<bool(const Node&, bool)>& step) const {
    std::vector<bool> reached(region_.size()), entered(region_.blocks.size());
    std::vector<ir::BlockId> work(region_.blocks.size());
    std::ranges::generate(work, [block = 0]() mutable { return block++; });
    while (!work.empty()) {
      const ir::BlockId block = work.back();
      work.pop_back();
      bool holds = entered[block];
      const std::vector<ir::Value>& effects = effects_[block];
      for (size_t i = 0; i < effects.size(); ++i) {
        const ir::Value effect = effects[forwards ? i : effects.size() - 1 - i];
        reached[effect] = holds;
        holds = step(region_[effect], holds);
      }
      for (const ir::BlockId next : forwards ? region_.blocks[block].successors : region_.blocks[block].predecessors)
        if (holds && !entered[next]) {
          entered[next] = true;
          work.push_back(next);
        }
    }
    return reached;
  }

  ir::Region& region_;
  std::vector<std::vector<ir::Value>> effects_; ///< Of each block.
};

} // namespace

ir::Region placeFences(ir::Region region) {
  FencePlacement(region).run();
  return region;
}

} // namespace drywave::engine::lane
