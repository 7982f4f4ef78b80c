// What may be in flight is carried along every path until nothing changes; where paths meet, an
// instruction keeps the place in its queue that is hardest to wait for. A step that touches the result of one is a
// lapse. From there on the missing wait is taken to have happened, so one mistake is reported once.
//
// A callee is followed anew for each state in which it is entered. That is cheap, since compilers begin a function by
// waiting for everything, and it is exact for hand-written subroutines, which do not.
#include "isa/missing_waits.h"

#include <set>

namespace drywave::isa {
namespace {

using Entry = InFlight::Entry;

bool arrivesAtBarrier(const Step& step) {
  const Instruction& instruction = step.instruction;
  constexpr int64_t workgroupBarrier = -1;
  return instruction.mnemonic == "s_barrier" ||
         (instruction.mnemonic.starts_with("s_barrier_signal") && instruction.operands[0].value == workgroupBarrier);
}

bool readsLds(const Step& step) {
  return step.effects.is(DataShare) && step.effects.is(Loads) && !step.instruction.mnemonic.contains("permute") &&
         !step.instruction.mnemonic.contains("swizzle");
}

/// What may follow a barrier until the next one.
struct Interval {
  const Step* ldsRead = nullptr;
  bool endsInBarrier = false;

  Interval(const ControlFlow& flow, uint32_t barrier) {
    std::vector<bool> seen(flow.size());
    for (std::vector pending{barrier}; !pending.empty();) {
      const Step& step = flow[pending.back()];
      pending.pop_back();
      for (const uint32_t next : step.successors) {
        if (arrivesAtBarrier(flow[next])) {
          endsInBarrier = true;
        } else if (!seen[next]) {
          seen[next] = true;
          pending.push_back(next);
          ldsRead = ldsRead == nullptr && readsLds(flow[next]) ? &flow[next] : ldsRead;
        }
      }
    }
  }
};

class WaitChecker {
public:
  WaitChecker(const Flows& flows, const target::Target& target) : flows_(flows), target_(target) {}

  std::vector<Lapse> run(const ControlFlow& root) {
    follow(root, {}, {});
    std::vector<Lapse> lapses;
    lapses.reserve(lapses_.size());
    for (const auto& [place, lapse] : lapses_)
      lapses.push_back(lapse);
    return lapses;
  }

private:
  struct Visit {
    const ControlFlow* flow;
    Registers link;
    InFlight onEntry, onReturn;
  };

  /// Returns what may be in flight when the function returns through `link`. A jump through other registers is a tail
  /// call of a function that is not known.
  InFlight follow(const ControlFlow& flow, Registers link, const InFlight& onEntry) {
    InFlight onReturn;
    std::map<uint32_t, InFlight> atBlocks{{0, onEntry}};
    for (std::set<uint32_t> pending{0}; !pending.empty() && flow.size() != 0;) {
      uint32_t index = pending.extract(pending.begin()).value();
      InFlight state = atBlocks[index];
      for (;; index = flow[index].successors[0]) {
        advance(flow, index, state);
        if (flow[index].successors.size() != 1 || flow.startsBlock(flow[index].successors[0]))
          break;
      }
      if (flow[index].jumpsThrough(link))
        onReturn.merge(state);
      for (const uint32_t next : flow[index].successors)
        if (const auto [known, isNew] = atBlocks.try_emplace(next, state); isNew || known->second.merge(state))
          pending.insert(next);
    }
    return onReturn;
  }

  /// A callee that is not known, or that is calling itself, is taken to wait for everything, as the ABI has it.
  InFlight call(const Step& step, const InFlight& state) {
    constexpr size_t maxDepth = 200;
    const ControlFlow* callee = step.target && flows_.contains(*step.target) ? &flows_.at(*step.target) : nullptr;
    if (callee == nullptr || callers_.size() == maxDepth || callers_.contains(callee))
      return {};
    const Registers link = Registers::of(step.instruction.operands[0], 64);
    for (const Visit& visit : visits_)
      if (visit.flow == callee && visit.link == link && visit.onEntry == state)
        return visit.onReturn;
    callers_.insert(callee);
    InFlight onReturn = follow(*callee, link, state);
    callers_.erase(callee);
    visits_.push_back({callee, link, state, onReturn});
    return onReturn;
  }

  void advance(const ControlFlow& flow, uint32_t index, InFlight& state) {
    const Step& step = flow[index];
    while (const std::optional<Lapse> lapse = findRegisterLapse(step, state))
      note(*lapse, state);
    if (arrivesAtBarrier(step))
      checkBarrier(flow, index, state);
    for (const Wait& wait : waitsOf(step.instruction, target_))
      state.wait(wait);
    for (const Tracking& tracking : trackingOf(step.instruction, step.effects.traits, target_))
      state.start(step, tracking, capacityOf(tracking.counter, target_));
    if (step.transfer == Transfer::Call)
      state = call(step, state);
  }

  /// The one that needs the strictest wait.
  std::optional<Lapse> findRegisterLapse(const Step& step, const InFlight& state) const {
    std::optional<Lapse> found;
    for (const Entry& entry : state.entries())
      for (const Use& use : step.effects.uses)
        if (use.registers.overlaps(entry.result) && (!found || entry.younger < found->entry.younger) &&
            !(use.writes() && writeInOrder(entry.step->instruction, entry.counter, step.instruction, target_)))
          found = {&step, entry, use};
    // With one of its two counters waited for, a flat load is safe if all its lanes went that way.
    if (found && found->entry.step->instruction.mnemonic.starts_with("flat_"))
      found->possible = std::ranges::count(state.entries(), found->entry.step, &Entry::step) == 1;
    return found;
  }

  /// A barrier does not wait for memory. A write may still be meant for those who read after a later barrier.
  void checkBarrier(const ControlFlow& flow, uint32_t index, InFlight& state) {
    const Entry* youngest = nullptr;
    for (const Entry& entry : state.entries())
      if (entry.step->effects.is(DataShare) && entry.step->effects.is(Stores) && entry.counter == Counter::Lds &&
          (youngest == nullptr || entry.younger < youngest->younger))
        youngest = &entry;
    if (youngest == nullptr)
      return;
    if (const Interval after(flow, index); after.ldsRead != nullptr)
      remember({&flow[index], *youngest, {}, after.ldsRead, after.endsInBarrier});
  }

  void note(const Lapse& lapse, InFlight& state) {
    remember(lapse);
    state.wait({bitOf(lapse.entry.counter), lapse.entry.younger});
    if (lapse.entry.step->instruction.mnemonic.starts_with("flat_"))
      state.wait({~0U, 0});
  }

  void remember(const Lapse& lapse) {
    Lapse& known = lapses_.try_emplace({lapse.step->instruction.address, lapse.entry.counter}, lapse).first->second;
    if (std::pair(lapse.possible, lapse.entry.younger) < std::pair(known.possible, known.entry.younger))
      known = lapse;
  }

  const Flows& flows_;
  const target::Target& target_;
  std::set<const ControlFlow*> callers_;
  std::vector<Visit> visits_;
  std::map<std::pair<uint64_t, Counter>, Lapse> lapses_;
};

} // namespace

std::vector<Lapse> findMissingWaits(const ControlFlow& root, const Flows& callees, const target::Target& target) {
  return WaitChecker(callees, target).run(root);
}

} // namespace drywave::isa
