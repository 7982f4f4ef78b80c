// Gives every floating node a block, as in Click's global code motion: the latest one, unless an earlier one lies in
// fewer loops. Then orders each block as the guest code was ordered, and cuts it into phases.

#include "engine/core/plan.h"
#include "ir/analysis.h"

namespace drywave::engine {
namespace {

using ir::BlockId, ir::Node, ir::none, ir::Op, ir::Value;

/// Longer runs compile slowly, and more loads in flight than this spill out of the first-level cache.
constexpr size_t maxLaneOperations = 200, maxLoadedDwords = 48;

class Scheduler {
public:
  explicit Scheduler(Plan& plan)
      : plan_(plan), region_(plan.region), flow_(region_), homes_(region_.size(), none),
        members_(region_.blocks.size()), previousEffects_(region_.size(), none), levels_(region_.size()) {}

  void run() {
    plan_.blocks.resize(region_.blocks.size());
    const std::vector<Value> live = liveNodes(region_);
    chainEffects(live);
    chooseBlocks(inDependenceOrder(live, none));
    for (BlockId block = 0; block < members_.size(); ++block) {
      std::vector<Value>& members = members_[block];
      std::sort(members.begin(), members.end(),
                [&](Value a, Value b) { return std::pair(region_[a].address, a) < std::pair(region_[b].address, b); });
      formPhases(block, inDependenceOrder(members, block));
    }
  }

private:
  void chainEffects(const std::vector<Value>& live) {
    std::vector<Value> latest(region_.blocks.size(), none);
    for (Value value : live) {
      const Node& node = region_[value];
      if (node.op == Op::Phi)
        plan_.blocks[node.block].phis.push_back(value);
      else if (isTerminator(node.op))
        plan_.blocks[node.block].terminator = value;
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
      for (Value phi : plan_.blocks[block].phis)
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
        members_[homes_[value]].push_back(value);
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

  /// A node joins the phase that is being filled if it can. A value's level is 2p when it is ready for the serial part
  /// of phase p, and 2p + 1 when it is ready for that phase's strips.
  void formPhases(BlockId block, const std::vector<Value>& order) {
    std::vector<Phase> phases(2);
    size_t loadedDwords = 0;
    auto open = [&] { return static_cast<unsigned>(phases.size() - 2); };
    auto close = [&] { phases.emplace_back(), loadedDwords = 0; };
    for (Value value : order) {
      const Node& node = region_[value];
      unsigned needed = previousEffects_[value] == none ? 0 : levels_[previousEffects_[value]];
      for (Value operand : node.operands)
        if (homes_[operand] == block)
          needed = std::max(needed, levels_[operand]);

      if (node.op == Op::Part) {
        levels_[value] = needed;
      } else if (plan_.runsInStrips(value)) {
        if (needed > 2 * open() + 1 || phases[open()].lanes.size() >= maxLaneOperations)
          close();
        phases[open()].lanes.push_back(value);
        levels_[value] = 2 * open() + (node.op == Op::Ballot ? 2 : 1);
      } else if (node.op == Op::Store && plan_.patterns[value] != Pattern::Unknown) {
        if (needed > 2 * open() + 1 || mayCollide(node, phases[open()]))
          close();
        phases[open()].stores.push_back(value);
        levels_[value] = 2 * open() + 1;
      } else {
        const size_t dwords = node.op == Op::Load && plan_.varying[value] ? plan_.results[value].size() : 0;
        if (loadedDwords + dwords > maxLoadedDwords && !phases[open()].lanes.empty())
          close();
        loadedDwords += dwords;
        const unsigned phase = needed <= 2 * open() ? open() : open() + 1;
        phases[phase].serial.push_back(value);
        levels_[value] = 2 * phase;
      }
    }
    std::erase_if(
        phases, [](const Phase& phase) { return phase.serial.empty() && phase.lanes.empty() && phase.stores.empty(); });
    for (Phase& phase : phases)
      separateLoads(phase);
    plan_.blocks[block].phases = std::move(phases);
  }

  /// Strips run one after another, so a store must keep clear of the other accesses in its loop. Generated code checks
  /// that; this avoids the cases in which the check is likely to fail.
  bool mayCollide(const Node& store, const Phase& phase) const {
    const ir::Space space = store.as<ir::Access>().space;
    auto root = [&](const Node& access) {
      Value base = access[ir::AccessBase];
      while (region_[base].op == Op::Add && region_.isConstant(region_[base][1]))
        base = region_[base][0];
      return base;
    };
    auto collides = [&](Value other) {
      const Node& node = region_[other];
      return plan_.patterns[other] != Pattern::Unknown && node.as<ir::Access>().space == space &&
             (node.op == Op::Store || root(node) == root(store));
    };
    return std::any_of(phase.serial.begin(), phase.serial.end(), collides) ||
           std::any_of(phase.stores.begin(), phase.stores.end(), collides);
  }

  /// Moves patterned loads from the serial part to the strips. One that an effect or a user must follow stays; it
  /// still has its Footprint, and generated code gives it strips of its own.
  void separateLoads(Phase& phase) {
    ++visit_;
    std::vector<Value> staying;
    bool effectFollows = false;
    for (auto value = phase.serial.rbegin(); value != phase.serial.rend(); ++value) {
      const Node& node = region_[*value];
      if (node.op == Op::Load && plan_.patterns[*value] != Pattern::Unknown && !effectFollows &&
          visited_[*value] != visit_) {
        phase.loads.push_back(*value);
      } else {
        staying.push_back(*value);
        effectFollows |= hasEffect(node.op) && node.op != Op::Load;
      }
      for (Value operand : node.operands)
        visited_[region_[operand].op == Op::Part ? region_[operand][0] : operand] = visit_;
    }
    std::reverse(phase.loads.begin(), phase.loads.end());
    phase.serial.assign(staying.rbegin(), staying.rend());
  }

  Plan& plan_;
  const ir::Region& region_;
  ir::ControlFlow flow_;
  std::vector<BlockId> homes_;
  std::vector<std::vector<Value>> members_;
  std::vector<Value> previousEffects_;
  std::vector<unsigned> levels_, visited_;
  unsigned visit_ = 0;
};

} // namespace

void schedule(Plan& plan) { Scheduler(plan).run(); }

} // namespace drywave::engine
