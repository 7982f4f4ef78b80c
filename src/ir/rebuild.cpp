#include "ir/analysis.h"
#include "ir/builder.h"
#include "ir/passes.h"

namespace drywave::ir {
namespace {

/// Whether the effect does nothing when its first operand is zero.
bool isConditional(const Node& effect) {
  return effect.op == Op::StopIf || (effect.op == Op::Probe && effect.as<Probe>().results == 0);
}

bool isOnlyForObservers(const Node& effect) {
  return effect.op == Op::Wait || (effect.op == Op::Fence && !effect.as<Fence>().kept);
}

class Rebuilder {
public:
  explicit Rebuilder(const Region& old)
      : old_(old), new_{.waveSize = old.waveSize,
                        .startsZeroed = old.startsZeroed,
                        .errors = old.errors,
                        .functions = old.functions,
                        .matrices = old.matrices},
        live_(liveNodes(old)), builder_(new_, live_.size() / 2), blocks_(old.blocks.size()), values_(old.size(), none) {
  }

  Region run() && {
    collectEffects();
    const std::vector<BlockId> order = reversePostOrder();
    formBlocks(order);
    for (BlockId block : order)
      copyEffects(block);
    // Filling in one phi may call for others.
    while (!unfilledPhis_.empty()) {
      const Value phi = unfilledPhis_.back();
      unfilledPhis_.pop_back();
      fillPhi(phi);
    }
    return std::move(new_);
  }

private:
  /// What becomes of an old block.
  struct Fate {
    std::vector<Value> effects;
    Value terminator = none;
    SmallVector<BlockId, 2> successors, predecessors; ///< Old blocks, less the edges that are never taken.
    BlockId newBlock = none;
    bool continued = false; ///< Its successor joins it.
  };

  void collectEffects() {
    for (Value value : live_) {
      const Node& node = old_[value];
      if (isTerminator(node.op))
        blocks_[node.block].terminator = value;
      else if (isPinned(node.op) && node.op != Op::Phi && !isOnlyForObservers(node))
        blocks_[node.block].effects.push_back(value);
    }
    for (BlockId block = 0; block < blocks_.size(); ++block) {
      const Node& terminator = old_[blocks_[block].terminator];
      const auto& successors = old_.blocks[block].successors;
      blocks_[block].successors = successors;
      if (terminator.op == Op::Branch)
        if (const Node& condition = old_[old_.original(terminator[0])]; condition.op == Op::Constant)
          blocks_[block].successors = {successors[condition.immediate != 0 ? 0 : 1]};
    }
  }

  std::vector<BlockId> reversePostOrder() {
    std::vector<BlockId> order;
    std::vector<std::pair<BlockId, unsigned>> path{{0, 0}};
    while (!path.empty()) {
      const auto [block, edge] = path.back();
      if (edge == blocks_[block].successors.size()) {
        order.push_back(block);
        path.pop_back();
        continue;
      }
      ++path.back().second;
      const BlockId successor = blocks_[block].successors[edge];
      blocks_[successor].predecessors.push_back(block);
      if (blocks_[successor].predecessors.size() == 1)
        path.emplace_back(successor, 0);
    }
    std::reverse(order.begin(), order.end());
    return order;
  }

  bool onlyJumps(const Fate& block) const {
    const Op op = old_[block.terminator].op;
    return op == Op::Jump || (op == Op::Branch && block.successors.size() == 1);
  }

  void formBlocks(const std::vector<BlockId>& order) {
    for (BlockId block : order) {
      Fate& fate = blocks_[block];
      if (fate.predecessors.size() == 1 && onlyJumps(blocks_[fate.predecessors[0]])) {
        blocks_[fate.predecessors[0]].continued = true;
        fate.newBlock = blocks_[fate.predecessors[0]].newBlock;
      } else {
        fate.newBlock = static_cast<BlockId>(new_.blocks.size());
        new_.blocks.push_back({.address = old_.blocks[block].address});
        for (BlockId predecessor : fate.predecessors)
          new_.blocks.back().predecessors.push_back(predecessor);
      }
    }
    for (Block& block : new_.blocks)
      for (BlockId& predecessor : block.predecessors)
        predecessor = blocks_[predecessor].newBlock;
    for (BlockId block : order)
      if (!blocks_[block].continued)
        for (BlockId successor : blocks_[block].successors)
          new_.blocks[blocks_[block].newBlock].successors.push_back(blocks_[successor].newBlock);
  }

  void copyEffects(BlockId block) {
    const Fate& fate = blocks_[block];
    for (Value effect : fate.effects)
      if (!isConditional(old_[effect]) || !new_.isConstant(copy(old_[effect][0]), 0))
        copy(effect);
    if (fate.continued)
      return;
    if (!onlyJumps(fate)) {
      copy(fate.terminator);
      return;
    }
    builder_.block = fate.newBlock;
    builder_.address = old_[fate.terminator].address;
    builder_.add(Op::Jump, Type::None);
  }

  Value incoming(const Node& phi, BlockId predecessor) const {
    return phi[old_.blocks[phi.block].predecessors.find(predecessor)];
  }

  /// An operand that has to be copied before `node` can be, or none.
  Value missingOperand(const Node& node) const {
    if (node.op == Op::Phi) {
      const auto& predecessors = blocks_[node.block].predecessors;
      const Value only = predecessors.size() == 1 ? incoming(node, predecessors[0]) : none;
      return only != none && values_[only] == none ? only : none;
    }
    for (Value operand : node.operands)
      if (values_[operand] == none)
        return operand;
    return none;
  }

  /// Chains of operands can be as long as the region, so this keeps its own stack.
  Value copy(Value root) {
    if (values_[root] == none)
      stack_.push_back(root);
    while (!stack_.empty()) {
      const Value value = stack_.back();
      if (Value operand = missingOperand(old_[value]); operand != none) {
        stack_.push_back(operand);
        continue;
      }
      values_[value] = copyNode(value);
      stack_.pop_back();
    }
    return values_[root];
  }

  Value copyNode(Value value) {
    Node node = old_[value];
    const Fate& home = blocks_[node.block];
    builder_.block = home.newBlock;
    builder_.address = node.address;
    if (node.op != Op::Phi) {
      for (Value& operand : node.operands)
        operand = values_[operand];
      return builder_.add(std::move(node));
    }
    if (home.predecessors.size() == 1)
      return values_[incoming(node, home.predecessors[0])];
    unfilledPhis_.push_back(value);
    return builder_.add(Op::Phi, node.type);
  }

  void fillPhi(Value phi) {
    Operands operands;
    for (BlockId predecessor : blocks_[old_[phi].block].predecessors)
      operands.push_back(copy(incoming(old_[phi], predecessor)));
    new_.nodes[values_[phi]].operands = std::move(operands);
  }

  const Region& old_;
  Region new_;
  std::vector<Value> live_;
  Builder builder_;
  std::vector<Fate> blocks_;
  std::vector<Value> values_, unfilledPhis_, stack_;
};

} // namespace

Region rebuild(const Region& region) { return Rebuilder(region).run(); }

} // namespace drywave::ir
