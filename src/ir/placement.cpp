#include "ir/placement.h"

#include "ir/analysis.h"

#include <algorithm>
#include <utility>

namespace drywave::ir {
namespace {

class Placer {
public:
  Placer(const Region& region, Placement& placement)
      : region_(region), placement_(placement), flow_(region), homes_(placement.homes),
        previousEffects_(placement.previousEffects) {}

  void run() {
    const std::vector<Value> live = liveNodes(region_);
    chainEffects(live);
    chooseBlocks(inDependenceOrder(live, none));
    for (BlockId block = 0; block < placement_.blocks.size(); ++block) {
      std::vector<Value>& body = placement_.blocks[block].body;
      std::ranges::sort(body, {}, [&](Value value) { return std::pair(region_[value].address, value); });
      body = inDependenceOrder(body, block);
    }
  }

private:
  void chainEffects(const std::vector<Value>& live) {
    std::vector<Value> latest(region_.blocks.size(), none);
    for (Value value : live) {
      const Node& node = region_[value];
      if (node.op == Op::Phi)
        placement_.blocks[node.block].phis.push_back(value);
      else if (isTerminator(node.op))
        placement_.blocks[node.block].terminator = value;
      else if (isPinned(node.op))
        previousEffects_[value] = std::exchange(latest[node.block], value);
    }
  }

  /// `values` in their order, except that each follows what it needs. With a block, only nodes of that block count.
  std::vector<Value> inDependenceOrder(const std::vector<Value>& values, BlockId block) {
    std::vector<Value> order, path;
    ++visit_;
    visited_.resize(region_.size());
    auto enter = [&](Value value) {
      if (value == none || visited_[value] == visit_ || (block != none && homes_[value] != block))
        return false;
      visited_[value] = visit_;
      path.push_back(value);
      return true;
    };
    for (Value root : values)
      for (enter(root); !path.empty();) {
        const Node& node = region_[path.back()];
        if (node.op == Op::Phi ||
            !(enter(previousEffects_[path.back()]) || std::any_of(node.operands.begin(), node.operands.end(), enter))) {
          order.push_back(path.back());
          path.pop_back();
        }
      }
    return order;
  }

  void chooseBlocks(const std::vector<Value>& order) {
    auto useIn = [&](Value value, BlockId block) {
      homes_[value] = homes_[value] == none ? block : flow_.commonDominator(homes_[value], block);
    };
    for (BlockId block = 0; block < region_.blocks.size(); ++block)
      for (Value phi : placement_.blocks[block].phis)
        for (unsigned i = 0; i < region_[phi].operands.size(); ++i)
          useIn(region_[phi][i], region_.blocks[block].predecessors[i]);
    for (size_t i = order.size(); i-- > 0;) {
      const Value value = order[i];
      const Node& node = region_[value];
      homes_[value] =
          isPinned(node.op) ? node.block : besideOperands(node.block, leastNested(node.block, homes_[value]));
      if (node.op != Op::Phi)
        for (Value operand : node.operands)
          useIn(operand, homes_[value]);
    }
    for (Value value : order) {
      const Node& node = region_[value];
      if (node.op == Op::Part)
        homes_[value] = homes_[node[0]];
      else if (node.op == Op::Constant || node.op == Op::Phi || isTerminator(node.op))
        homes_[value] = none;
      else
        placement_.blocks[homes_[value]].body.push_back(value);
    }
  }

  BlockId leastNested(BlockId earliest, BlockId latest) const {
    BlockId best = latest;
    for (BlockId block = latest; block > earliest && flow_.loopDepth(best) > 0;) {
      block = flow_.dominator(block);
      if (flow_.loopDepth(block) < flow_.loopDepth(best))
        best = block;
    }
    return best;
  }

  /// Moving past a barrier saves no work, and would part a node from the loads that feed it.
  BlockId besideOperands(BlockId earliest, BlockId chosen) const {
    BlockId block = chosen;
    while (block > earliest && region_.blocks[block].predecessors.size() == 1 &&
           region_.blocks[block - 1].successors == SmallVector<BlockId, 2>{block})
      --block;
    return block == earliest ? earliest : chosen;
  }

  const Region& region_;
  Placement& placement_;
  ControlFlow flow_;
  std::vector<BlockId>& homes_;
  std::vector<Value>& previousEffects_;
  std::vector<unsigned> visited_;
  unsigned visit_ = 0;
};

} // namespace

Placement::Placement(const Region& region)
    : blocks(region.blocks.size()), homes(region.size(), none), previousEffects(region.size(), none) {
  Placer(region, *this).run();
}

} // namespace drywave::ir
