#include "engine/core/liveness.h"

namespace drywave::engine {

using ir::BlockId, ir::none, ir::Value;

Liveness::Liveness(Plan& plan) : atStart(plan.blocks.size()), atEnd(plan.blocks.size()) {
  const ir::Region& region = plan.region;
  struct Home {
    BlockId block = none;
    const Phase* strips = nullptr; ///< The phase whose strips compute the value, if any do.
  };
  std::vector<Home> homes(region.size());
  for (BlockId block = 0; block < plan.blocks.size(); ++block) {
    for (Value phi : plan.blocks[block].phis)
      homes[phi] = {block};
    forEachNode(plan.blocks[block], [&](Value value, const Phase* strips) {
      for (Value result : plan.results[value])
        if (result != none)
          homes[result] = {block, strips};
    });
  }

  // Sorted by value, uses can be followed back to their definition with one mark for each block.
  struct Use {
    Value value;
    BlockId block;
    bool atEnd;
    auto operator<=>(const Use&) const = default;
  };
  std::vector<Use> distantUses;
  plan.escapes.assign(region.size(), false);
  auto use = [&](Value value, BlockId block, const Phase* strips, bool onEdge) {
    if (region.isConstant(value))
      return;
    const bool distant = onEdge || homes[value].block != block;
    if (distant)
      distantUses.push_back({value, block, onEdge});
    if (distant || (plan.varying[value] && (strips == nullptr || strips != homes[value].strips)))
      plan.escapes[value] = true;
  };
  for (BlockId block = 0; block < plan.blocks.size(); ++block) {
    for (Value phi : plan.blocks[block].phis)
      for (unsigned i = 0; i < region[phi].operands.size(); ++i)
        use(region[phi][i], region.blocks[block].predecessors[i], nullptr, true);
    forEachNode(plan.blocks[block], [&](Value value, const Phase* strips) {
      // Strips take an access's addresses from the frame.
      const ir::Node& node = region[value];
      for (unsigned i = 0; i < node.operands.size(); ++i)
        use(node[i], block, isAccess(node.op) && i < ir::AccessData ? nullptr : strips, false);
    });
    for (Value operand : region[plan.blocks[block].terminator].operands)
      use(operand, block, nullptr, false);
  }
  std::sort(distantUses.begin(), distantUses.end());

  auto add = [](std::vector<Value>& list, Value value) {
    const bool isNew = list.empty() || list.back() != value;
    if (isNew)
      list.push_back(value);
    return isNew;
  };
  std::vector<BlockId> work;
  for (const Use& each : distantUses) {
    if (each.atEnd)
      add(atEnd[each.block], each.value);
    for (work.push_back(each.block); !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      if (block == homes[each.value].block || !add(atStart[block], each.value))
        continue;
      for (BlockId predecessor : region.blocks[block].predecessors) {
        add(atEnd[predecessor], each.value);
        work.push_back(predecessor);
      }
    }
  }
}

} // namespace drywave::engine
