#include "ir/analysis.h"

namespace drywave::ir {

std::vector<Value> liveNodes(const Region& region) {
  std::vector<bool> live(region.size());
  std::vector<Value> work;
  auto reach = [&](Value value) {
    if (!live[value]) {
      live[value] = true;
      work.push_back(value);
    }
  };
  for (Value value = 0; value < region.size(); ++value)
    if (hasEffect(region[value].op))
      reach(value);
  while (!work.empty()) {
    const Node& node = region[work.back()];
    work.pop_back();
    for (Value operand : node.operands)
      reach(operand);
  }
  for (Value value = 0; value < region.size(); ++value)
    if (live[value])
      work.push_back(value);
  return work;
}

bool isVarying(const Node& node, const std::vector<bool>& varying) {
  switch (node.op) {
  case Op::LaneId:
  case Op::Spread:
  case Op::Merge:
  case Op::Scatter:
  case Op::Matrix:
  case Op::Atomic:
    return true;
  case Op::Ballot:
  case Op::ReadLane:
  case Op::Footprint:
    return false;
  case Op::Input:
    return static_cast<Input>(node.immediate) >= Input::WorkitemX;
  case Op::Shuffle:
    return varying[node[0]] && varying[node[1]];
  case Op::GetRegister:
    return node.as<Register>().file == Register::File::Vector;
  case Op::Load:
    if (const Space space = node.as<Access>().space; space == Space::Scratch || space == Space::Flat)
      return true;
    [[fallthrough]];
  default:
    return std::any_of(node.operands.begin(), node.operands.end(), [&](Value operand) { return varying[operand]; });
  }
}

std::vector<bool> findVarying(const Region& region) {
  // Branches are uniform, so a phi varies only if an operand does. Start from "nothing varies" and spread.
  std::vector<bool> varying(region.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (Value value = 0; value < region.size(); ++value)
      if (!varying[value] && isVarying(region[value], varying))
        varying[value] = changed = true;
  }
  return varying;
}

ControlFlow::ControlFlow(const Region& region)
    : dominators_(region.blocks.size(), none), loopDepths_(region.blocks.size()) {
  // Cooper, Harvey and Kennedy's iteration.
  dominators_[0] = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId block = 1; block < region.blocks.size(); ++block) {
      BlockId common = none;
      for (BlockId predecessor : region.blocks[block].predecessors)
        if (dominators_[predecessor] != none)
          common = common == none ? predecessor : commonDominator(common, predecessor);
      changed |= std::exchange(dominators_[block], common) != common;
    }
  }
  for (BlockId block = 1; block < region.blocks.size(); ++block)
    markLoop(region, block);
}

BlockId ControlFlow::commonDominator(BlockId a, BlockId b) const {
  while (a != b)
    a > b ? a = dominators_[a] : b = dominators_[b];
  return a;
}

/// Walks back from the edges that return to `header`, if there are any.
void ControlFlow::markLoop(const Region& region, BlockId header) {
  std::vector<BlockId> work;
  for (BlockId predecessor : region.blocks[header].predecessors)
    if (predecessor >= header)
      work.push_back(predecessor);
  std::vector<bool> inside(work.empty() ? 0 : region.blocks.size());
  while (!work.empty()) {
    const BlockId block = work.back();
    work.pop_back();
    if (block < header || inside[block])
      continue;
    inside[block] = true;
    ++loopDepths_[block];
    if (block != header)
      work.insert(work.end(), region.blocks[block].predecessors.begin(), region.blocks[block].predecessors.end());
  }
}

} // namespace drywave::ir
