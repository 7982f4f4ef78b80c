// Cuts each block into phases.

#include "engine/core/plan.h"
#include "ir/placement.h"

namespace drywave::engine {
namespace {

using ir::BlockId, ir::Node, ir::none, ir::Op, ir::Value;

/// Longer runs compile slowly, and more loads in flight than this spill out of the first-level cache.
constexpr size_t maxLaneOperations = 200, maxLoadedDwords = 48;

class Scheduler {
public:
  explicit Scheduler(Plan& plan)
      : plan_(plan), region_(plan.region), placement_(region_), levels_(region_.size()), visited_(region_.size()) {}

  void run() {
    plan_.blocks.resize(region_.blocks.size());
    for (BlockId block = 0; block < plan_.blocks.size(); ++block) {
      const ir::Placement::Contents& contents = placement_.blocks[block];
      plan_.blocks[block].phis = contents.phis;
      plan_.blocks[block].terminator = contents.terminator;
      formPhases(block, contents.body);
    }
  }

private:
  /// A node joins the phase that is being filled if it can. A value's level is 2p when it is ready for the serial part
  /// of phase p, and 2p + 1 when it is ready for that phase's strips.
  void formPhases(BlockId block, const std::vector<Value>& order) {
    std::vector<Phase> phases(2);
    size_t loadedDwords = 0;
    auto open = [&] { return static_cast<unsigned>(phases.size() - 2); };
    auto close = [&] { phases.emplace_back(), loadedDwords = 0; };
    for (Value value : order) {
      const Node& node = region_[value];
      const Value previous = placement_.previousEffects[value];
      unsigned needed = previous == none ? 0 : levels_[previous];
      for (Value operand : node.operands)
        if (placement_.homes[operand] == block)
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
  ir::Placement placement_;
  std::vector<unsigned> levels_, visited_;
  unsigned visit_ = 0;
};

} // namespace

void schedule(Plan& plan) { Scheduler(plan).run(); }

} // namespace drywave::engine
