// Registers hide where values come from, so the survey looks at a copy of the region in SSA form.
#include "check/dynamic/survey.h"

#include "ir/analysis.h"
#include "ir/atomic.h"
#include "ir/passes.h"

#include <algorithm>
#include <set>

namespace drywave::check {
namespace {

using ir::BlockId, ir::Node, ir::Op, ir::Value;

class Survey {
public:
  explicit Survey(const ir::Region& lifted)
      : region_(simplify(dropHiddenLanes(simplify(promoteRegisters(lifted))))), live_(liveNodes(region_)),
        terminators_(region_.blocks.size()), visited_(region_.size()) {}

  std::unordered_map<uint32_t, AccessFacts> run() && {

    for (const Value value : live_) {
      const Node& node = region_[value];
      if (isTerminator(node.op))
        terminators_[node.block] = value;
      if (isCompareSwap(node))
        findSeeds(node[ir::AccessData + 1]);
      for (const Value operand : node.operands)
        if (region_[operand].op == Op::Atomic)
          facts_[region_[operand].address].resultIsUsed = true;
    }
    for (const Value value : live_)
      if (const Node& node = region_[value]; node.op == Op::Load) {
        facts_[node.address].readsArguments = pointsToArguments(node[ir::AccessIndex]);

      } else if (node.op == Op::Store) {
        const auto access = node.as<ir::Access>();
        for (unsigned dword = 0; dword < std::min(access.dwords(), 4U); ++dword) {
          const Making making = makingOf(node[ir::AccessData + dword], std::min<unsigned>(access.bytes, 4));
          facts_[node.address].computedDwords |= making == Making::Computed ? 1 << dword : 0;
          facts_[node.address].setsBitFields |= making == Making::BitField;
        }
      }
    for (BlockId latch = 0; latch < region_.blocks.size(); ++latch)
      for (const BlockId header : region_.blocks[latch].successors)
        if (header <= latch)
          findPolling(header, latch);
    // The first look at a flag is often made before the loop.
    for (const Value value : live_)
      if (isAccess(region_[value].op) && polled_.contains(region_[value][ir::AccessIndex]))
        facts_[region_[value].address].polls = true;
    return std::move(facts_);
  }

private:
  bool pointsToArguments(Value address) const {
    const Node& node = region_[address];
    if (node.op == Op::Add && region_.isConstant(node[1]))
      return pointsToArguments(node[0]);
    const auto input = static_cast<ir::Input>(node.immediate);
    return node.op == Op::Input && (input == ir::Input::KernargAddress || input == ir::Input::PacketAddress);
  }

  /// Where several ways meet, the last of these counts.
  enum class Making : uint8_t { Copied, Computed, BitField };

  Making makingOf(Value value, unsigned bytes, unsigned depth = 4) const {
    const Node& node = region_[value];
    const auto computedIf = [](bool condition) { return condition ? Making::Computed : Making::Copied; };
    const auto constant = [&] { return region_.isConstant(node[1]) ? region_[node[1]].immediate : 1; };
    switch (node.op) {
    case Op::Phi:
    case Op::Merge:
    case Op::Low:
    case Op::High: {
      Making making = Making::Copied;
      for (unsigned index = node.op == Op::Merge ? 1 : 0; depth != 0 && index < node.operands.size(); ++index)
        making = std::max(making, makingOf(node[index], bytes, depth - 1));
      return making;
    }
    case Op::Or:
      return Making::BitField;
    case Op::And: // It clears a field, or else extracts one.
      return std::cmp_greater(std::popcount(constant()), 4 * bytes) ? Making::BitField : computedIf(bytes == 4);
    case Op::Shl:
      return computedIf(constant() % 8 != 0);
    case Op::ShrU:
    case Op::ShrS:
      return computedIf(constant() % 8 != 0 || bytes == 4);
    case Op::Part:
      return computedIf(region_[node[0]].op != Op::Load || region_[node[0]].as<ir::Access>().bytes < bytes);
    default:
      return computedIf(isFloat(node.op) || isBetween(node.op, Op::Add, Op::MaxS));
    }
  }

  /// A loop around a compare-and-swap expects what it last saw, and the first time what an ordinary load gave.
  void findSeeds(Value expected) {
    ++visit_;
    for (std::vector<std::pair<Value, bool>> work{{expected, false}}; !work.empty();) {
      const auto [value, entersLoop] = work.back();
      work.pop_back();
      const Node& node = region_[value];
      if (std::exchange(visited_[value], visit_) == visit_)
        continue;
      if (node.op == Op::Load && entersLoop)
        facts_[node.address].seedsSwap = true;
      if (node.op == Op::Phi || node.op == Op::Merge || node.op == Op::Part || isBetween(node.op, Op::Low, Op::Pack))
        for (unsigned index = node.op == Op::Merge ? 1 : 0; index < node.operands.size(); ++index)
          work.emplace_back(node[index], entersLoop || node.op == Op::Phi);
    }
  }

  /// The blocks from which `latch` is reached without passing `header`.
  std::set<BlockId> loopOf(BlockId header, BlockId latch) const {
    std::set<BlockId> loop{header};
    for (std::vector work{latch}; !work.empty();) {
      const BlockId block = work.back();
      work.pop_back();
      if (block > header && loop.insert(block).second)
        work.insert(work.end(), region_.blocks[block].predecessors.begin(), region_.blocks[block].predecessors.end());
    }
    return loop;
  }

  /// A compiler takes an ordinary load of an unchanging address out of its loop. One that is still there, and on which
  /// the loop's end depends, was meant to see another wave's store.
  void findPolling(BlockId header, BlockId latch) {
    const std::set<BlockId> loop = loopOf(header, latch);
    std::vector<Value> work;
    for (const BlockId block : loop) {
      const Node& terminator = region_[terminators_[block]];
      if (terminator.op == Op::Await)
        return;
      if (terminator.op == Op::Branch)
        work.push_back(terminator[0]);
    }
    for (++visit_; !work.empty();) {
      const Node& node = region_[work.back()];
      const bool isNew = std::exchange(visited_[work.back()], visit_) != visit_;
      work.pop_back();
      if (!isNew || !loop.contains(node.block))
        continue;
      if (!isAccess(node.op))
        work.insert(work.end(), node.operands.begin(), node.operands.end());
      else if (!loop.contains(region_[node[ir::AccessIndex]].block))
        polled_.insert(node[ir::AccessIndex]);
    }
  }

  const ir::Region region_;
  const std::vector<Value> live_;
  std::vector<Value> terminators_;
  std::vector<unsigned> visited_;
  unsigned visit_ = 0;
  std::set<Value> polled_; ///< Addresses.
  std::unordered_map<uint32_t, AccessFacts> facts_;
};

} // namespace

std::unordered_map<uint32_t, AccessFacts> surveyAccesses(const ir::Region& lifted) { return Survey(lifted).run(); }

bool isCompareSwap(const Node& node) {
  const ir::AtomicOp op = node.as<ir::Access>().atomic;
  return node.op == Op::Atomic && (op == ir::AtomicOp::CompareSwap || op == ir::AtomicOp::FloatCompareSwap);
}

} // namespace drywave::check
