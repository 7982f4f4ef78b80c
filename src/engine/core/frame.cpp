// Lays out the frame, which is register allocation with as many registers as it likes. Values in SSA form can be
// coloured greedily in the order of the blocks. The values that meet at phis form a *web* with a slot of its own, so
// that a loop's variables are updated in place and its edges seldom need a move.

#include "engine/core/liveness.h"

#include <numeric>

namespace drywave::engine {
namespace {

using ir::BlockId, ir::Node, ir::none, ir::Op, ir::Type, ir::Value;

class FrameLayout {
public:
  explicit FrameLayout(Plan& plan)
      : plan_(plan), region_(plan.region), liveness_(plan), slotOf_(region_.size(), none), webs_(region_.size()),
        webSlots_(region_.size(), none), lastUses_(region_.size()) {}

  void run() {
    plan_.places.resize(region_.size());
    plan_.callOf.assign(region_.size(), none);
    for (Value value = 0; value < region_.size(); ++value)
      plan_.places[value] = {Place::Kind::Constant, region_[value].type, region_[value].immediate};
    for (Size size : {Uniform, Narrow, Wide})
      spare_[size] = newSlot(size, true);
    formWebs();
    for (BlockId block = 0; block < plan_.blocks.size(); ++block)
      colour(block);
    connectBlocks();
  }

private:
  enum Size : uint8_t { Uniform, Narrow, Wide };

  struct Slot {
    uint32_t offset;
    Size size;
    bool reserved;
    bool busy = false;
  };

  Size sizeOf(Value value) const {
    return !plan_.varying[value] ? Uniform : region_[value].type == Type::B64 ? Wide : Narrow;
  }

  uint32_t newSlot(Size size, bool reserved) {
    constexpr uint32_t line = 64;
    auto grow = [&](uint32_t bytes) { return std::exchange(plan_.frameBytes, plan_.frameBytes + bytes); };
    if (size == Uniform && nextUniform_ % line == 0)
      nextUniform_ = grow(line);
    const uint32_t offset =
        size == Uniform ? std::exchange(nextUniform_, nextUniform_ + 8) : grow(4 * size * region_.waveSize);
    slots_.push_back({offset, size, reserved});
    return static_cast<uint32_t>(slots_.size() - 1);
  }

  Place placeIn(uint32_t slot, Type type) const {
    return {slots_[slot].size == Uniform ? Place::Kind::Uniform : Place::Kind::Varying, type, slots_[slot].offset};
  }

  Value webOf(Value value) {
    while (webs_[value] != value)
      value = webs_[value] = webs_[webs_[value]];
    return value;
  }

  void formWebs() {
    std::iota(webs_.begin(), webs_.end(), 0);
    std::vector<bool> joined(region_.size());
    auto isLiveInto = [&](Value value, BlockId block) {
      return std::binary_search(liveness_.atStart[block].begin(), liveness_.atStart[block].end(), value);
    };
    // A value that outlives its phi, or starts several, would only stand in the web's way.
    auto join = [&](Value operand, Value result) {
      if (!region_.isConstant(operand) && sizeOf(operand) == sizeOf(result) && !joined[operand]) {
        joined[operand] = true;
        webs_[webOf(operand)] = webOf(result);
      }
    };
    for (BlockId block = 0; block < plan_.blocks.size(); ++block) {
      for (Value phi : plan_.blocks[block].phis)
        for (Value operand : region_[phi].operands)
          if (!isLiveInto(operand, block) && !(region_[operand].op == Op::Phi && region_[operand].block == block))
            join(operand, phi);
      forEachNode(plan_.blocks[block], [&](Value value, const Phase*) {
        for (unsigned i = 0; region_[value].op == Op::Matrix && i < plan_.results[value].size(); ++i)
          if (plan_.results[value][i] != none && region_[region_[value][i]].op != Op::Copy)
            webs_[webOf(region_[value][i])] = webOf(plan_.results[value][i]);
      });
    }
    for (const BlockPlan& block : plan_.blocks)
      for (Value phi : block.phis)
        if (uint32_t& slot = webSlots_[webOf(phi)]; slot == none)
          slot = newSlot(sizeOf(phi), true);
  }

  void define(Value value) {
    uint32_t slot = webSlots_[webOf(value)];
    if (slot == none || slots_[slot].busy) {
      std::vector<uint32_t>& free = free_[sizeOf(value)];
      if (free.empty())
        free.push_back(newSlot(sizeOf(value), false));
      slot = free.back();
      free.pop_back();
    }
    occupy(value, slot);
  }

  void occupy(Value value, uint32_t slot) {
    slots_[slot].busy = true;
    slotOf_[value] = slot;
    plan_.places[value] = placeIn(slot, region_[value].type);
  }

  /// Frees the slot of a value that has seen its last use.
  void retire(Value value) {
    if (region_.isConstant(value) || lastUses_[value] > now_)
      return;
    lastUses_[value] = never;
    Slot& slot = slots_[slotOf_[value]];
    slot.busy = false;
    if (!slot.reserved)
      free_[slot.size].push_back(slotOf_[value]);
  }

  void findLastUses(BlockId block) {
    const BlockPlan& nodes = plan_.blocks[block];
    uint32_t time = now_;
    for (Value value : liveness_.atStart[block])
      lastUses_[value] = 0;
    for (const Phase& phase : nodes.phases) {
      auto usedNow = [&](Value user) {
        for (Value operand : region_[user].operands)
          lastUses_[operand] = time;
      };
      for (const auto* list : phase.lists())
        for (Value value : *list)
          ++time, usedNow(value);
      // Generated code reads these addresses in every strip.
      ++time;
      std::for_each(phase.loads.begin(), phase.loads.end(), usedNow);
    }
    for (Value value : region_[nodes.terminator].operands)
      lastUses_[value] = never;
    for (Value value : liveness_.atEnd[block])
      lastUses_[value] = never;
  }

  void colour(BlockId block) {
    for (Slot& slot : slots_)
      slot.busy = false;
    for (Value value : liveness_.atStart[block])
      slots_[slotOf_[value]].busy = true;
    free_ = {};
    for (auto slot = static_cast<uint32_t>(slots_.size()); slot-- > 0;)
      if (!slots_[slot].busy && !slots_[slot].reserved)
        free_[slots_[slot].size].push_back(slot);
    findLastUses(block);

    for (Value phi : plan_.blocks[block].phis)
      define(phi);
    for (const Phase& phase : plan_.blocks[block].phases) {
      for (const auto* list : phase.lists())
        for (Value value : *list)
          ++now_, colourNode(value);
      ++now_;
      for (Value load : phase.loads)
        retireOperands(load);
    }
  }

  void retireOperands(Value user) {
    for (Value operand : region_[user].operands)
      retire(operand);
  }

  void colourNode(Value value) {
    const Node& node = region_[value];
    const bool isArithmetic =
        plan_.runsInStrips(value) || node.op == Op::Input || (isLaneWise(node.op) && node.op != Op::Apply);
    if (isArithmetic) {
      retireOperands(value);
      define(value);
      return;
    }
    Call call{.node = &node};
    for (Value operand : node.operands)
      call.operands.push_back(plan_.places[operand]);
    for (Value result : plan_.results[value]) {
      if (result != none && !inheritsAccumulator(node, result))
        define(result);
      call.unusedResults |= result == none && call.results.size() < 32 ? 1U << call.results.size() : 0;
      call.results.push_back(result != none ? plan_.places[result] : placeIn(spare_[sizeOf(value)], Type::B32));
    }
    retireOperands(value);
    for (Value result : plan_.results[value])
      if (result != none)
        retire(result);
    plan_.callOf[value] = static_cast<uint32_t>(plan_.calls.size());
    plan_.calls.push_back(std::move(call));
  }

  bool inheritsAccumulator(const Node& node, Value result) {
    if (node.op != Op::Matrix)
      return false;
    const Value accumulator = node[region_[result].immediate];
    const uint32_t wanted = webSlots_[webOf(result)];
    if (lastUses_[accumulator] > now_ || std::count(node.operands.begin(), node.operands.end(), accumulator) != 1 ||
        (wanted != none && !slots_[wanted].busy))
      return false;
    lastUses_[accumulator] = never;
    occupy(result, slotOf_[accumulator]);
    return true;
  }

  void connectBlocks() {
    std::vector<int32_t> workBefore{0};
    for (const BlockPlan& block : plan_.blocks) {
      workBefore.push_back(workBefore.back() + 1);
      forEachNode(block, [&](Value, const Phase*) { ++workBefore.back(); });
    }
    for (BlockId block = 0; block < plan_.blocks.size(); ++block)
      for (BlockId target : region_.blocks[block].successors) {
        std::vector<Move> moves;
        for (Value phi : plan_.blocks[target].phis)
          moves.push_back(
              {plan_.places[region_[phi][region_.blocks[target].predecessors.find(block)]], plan_.places[phi]});
        const int32_t cost = target <= block ? workBefore[block + 1] - workBefore[target] : 0;
        plan_.blocks[block].edges.push_back({target, inSequence(std::move(moves)), cost});
      }
  }

  /// Orders moves that happen at once so that none overwrites what another still has to read.
  std::vector<Move> inSequence(std::vector<Move> pending) const {
    auto isSame = [](const Place& a, const Place& b) { return a.kind == b.kind && a.bits == b.bits; };
    std::erase_if(pending, [&](const Move& move) { return isSame(move.from, move.to); });
    std::vector<Move> sequence;
    while (!pending.empty()) {
      auto ready = std::find_if(pending.begin(), pending.end(), [&](const Move& move) {
        return std::none_of(pending.begin(), pending.end(),
                            [&](const Move& other) { return isSame(other.from, move.to); });
      });
      if (ready != pending.end()) {
        sequence.push_back(*ready);
        pending.erase(ready);
        continue;
      }
      // Only cycles are left. Break one through the spare slot.
      const Place saved = pending.front().to;
      const Place spare = placeIn(spare_[!saved.varying()          ? Uniform
                                         : saved.type == Type::B64 ? Wide
                                                                   : Narrow],
                                  saved.type);
      sequence.push_back({saved, spare});
      for (Move& move : pending)
        if (isSame(move.from, saved))
          move.from = {spare.kind, move.from.type, spare.bits};
    }
    return sequence;
  }

  static constexpr uint32_t never = none;

  Plan& plan_;
  const ir::Region& region_;
  Liveness liveness_;
  std::vector<Slot> slots_;
  std::vector<uint32_t> slotOf_;
  std::vector<Value> webs_;
  std::vector<uint32_t> webSlots_;
  std::array<std::vector<uint32_t>, 3> free_;
  std::array<uint32_t, 3> spare_{}; ///< For unused results, and for cycles of moves.
  std::vector<uint32_t> lastUses_;
  uint32_t now_ = 0, nextUniform_ = 0;
};

} // namespace

void layOutFrame(Plan& plan) { FrameLayout(plan).run(); }

} // namespace drywave::engine
