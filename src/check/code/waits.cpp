// The `wait` tool. What may be in flight is carried along every path until nothing changes; where paths meet, an
// instruction keeps the place in its queue that is hardest to wait for. A step that touches the result of one is a
// finding. From there on the missing wait is taken to have happened, so one mistake is reported once.
//
// A callee is followed anew for each state in which it is entered. That is cheap, since compilers begin a function by
// waiting for everything, and it is exact for hand-written subroutines, which do not.
#include "check/code/in_flight.h"
#include "check/code/tools.h"

#include <fmt/core.h>

namespace drywave::check {
namespace {

using isa::Step;
using isa::Transfer;
using Entry = InFlight::Entry;

bool arrivesAtBarrier(const Step& step) {
  const isa::Instruction& instruction = step.instruction;
  constexpr int64_t workgroupBarrier = -1;
  return instruction.mnemonic == "s_barrier" ||
         (instruction.mnemonic.starts_with("s_barrier_signal") && instruction.operands[0].value == workgroupBarrier);
}

bool readsLds(const Step& step) {
  return step.effects.is(isa::DataShare) && step.effects.is(isa::Loads) &&
         !step.instruction.mnemonic.contains("permute") && !step.instruction.mnemonic.contains("swizzle");
}

/// What may follow a barrier until the next one.
struct Interval {
  const Step* ldsRead = nullptr;
  bool endsInBarrier = false;

  Interval(const isa::ControlFlow& flow, uint32_t barrier) {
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
  explicit WaitChecker(const Functions& functions) : functions_(functions), target_(functions.target()) {}

  std::vector<Finding> run() {
    follow(functions_.root(), {}, {});
    std::vector<Finding> findings;
    findings.reserve(lapses_.size());
    for (const auto& [place, lapse] : lapses_)
      findings.push_back(describe(lapse));
    return findings;
  }

private:
  /// A step that comes before the wait for `entry`.
  struct Lapse {
    const Step* step;
    Entry entry;
    isa::Use use{};                ///< Of the step, unless that is a barrier.
    const Step* ldsRead = nullptr; ///< After a barrier.
    bool possible = false;
  };

  struct Visit {
    const isa::ControlFlow* flow;
    isa::Registers link;
    InFlight onEntry, onReturn;
  };

  /// Returns what may be in flight when the function returns through `link`. A jump through other registers is a tail
  /// call of a function that is not known.
  InFlight follow(const isa::ControlFlow& flow, isa::Registers link, const InFlight& onEntry) {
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
    const isa::ControlFlow* callee = step.target ? &functions_.all().at(*step.target) : nullptr;
    if (callee == nullptr || callers_.size() == maxDepth || callers_.contains(callee))
      return {};
    const isa::Registers link = isa::Registers::of(step.instruction.operands[0], 64);
    for (const Visit& visit : visits_)
      if (visit.flow == callee && visit.link == link && visit.onEntry == state)
        return visit.onReturn;
    callers_.insert(callee);
    InFlight onReturn = follow(*callee, link, state);
    callers_.erase(callee);
    visits_.push_back({callee, link, state, onReturn});
    return onReturn;
  }

  void advance(const isa::ControlFlow& flow, uint32_t index, InFlight& state) {
    const Step& step = flow[index];
    while (const std::optional<Lapse> lapse = findRegisterLapse(step, state))
      note(*lapse, state);
    if (arrivesAtBarrier(step))
      checkBarrier(flow, index, state);
    for (const isa::Wait& wait : isa::waitsOf(step.instruction, target_))
      state.wait(wait);
    for (const isa::Tracking& tracking : isa::trackingOf(step.instruction, step.effects.traits, target_))
      state.start(step, tracking, isa::capacityOf(tracking.counter, target_));
    if (step.transfer == Transfer::Call)
      state = call(step, state);
  }

  /// The one that needs the strictest wait.
  std::optional<Lapse> findRegisterLapse(const Step& step, const InFlight& state) const {
    std::optional<Lapse> found;
    for (const Entry& entry : state.entries())
      for (const isa::Use& use : step.effects.uses)
        if (use.registers.overlaps(entry.result) && (!found || entry.younger < found->entry.younger) &&
            !(use.writes() && isa::writeInOrder(entry.step->instruction, entry.counter, step.instruction, target_)))
          found = {&step, entry, use};
    // With one of its two counters waited for, a flat load is safe if all its lanes went that way.
    if (found && found->entry.step->instruction.mnemonic.starts_with("flat_"))
      found->possible = std::ranges::count(state.entries(), found->entry.step, &Entry::step) == 1;
    return found;
  }

  /// A barrier does not wait for memory. A write may still be meant for those who read after a later barrier.
  void checkBarrier(const isa::ControlFlow& flow, uint32_t index, InFlight& state) {
    const Entry* youngest = nullptr;
    for (const Entry& entry : state.entries())
      if (entry.step->effects.is(isa::DataShare) && entry.step->effects.is(isa::Stores) &&
          entry.counter == isa::Counter::Lds && (youngest == nullptr || entry.younger < youngest->younger))
        youngest = &entry;
    if (youngest == nullptr)
      return;
    if (const Interval after(flow, index); after.ldsRead != nullptr)
      remember({&flow[index], *youngest, {}, after.ldsRead, after.endsInBarrier});
  }

  void note(const Lapse& lapse, InFlight& state) {
    remember(lapse);
    state.wait({isa::bitOf(lapse.entry.counter), lapse.entry.younger});
    if (lapse.entry.step->instruction.mnemonic.starts_with("flat_"))
      state.wait({~0U, 0});
  }

  void remember(const Lapse& lapse) {
    Lapse& known = lapses_.try_emplace({lapse.step->instruction.address, lapse.entry.counter}, lapse).first->second;
    if (std::pair(lapse.possible, lapse.entry.younger) < std::pair(known.possible, known.entry.younger))
      known = lapse;
  }

  Finding describe(const Lapse& lapse) const {
    const Entry& entry = lapse.entry;
    const std::string_view earlier = entry.step->instruction.mnemonic;
    const std::string registers = (lapse.use.registers & entry.result).str();
    Finding finding;
    if (lapse.ldsRead != nullptr) {
      finding =
          functions_.newFinding(Tool::Wait, "lds-write-at-barrier",
                                fmt::format("{} may still be in flight when other waves pass this barrier", earlier));
      finding.sites = {functions_.siteOf(*lapse.step), functions_.siteOf(*entry.step, "written by"),
                       functions_.siteOf(*lapse.ldsRead, "LDS is then read by")};
    } else {
      finding = functions_.newFinding(Tool::Wait, lapse.use.writes() ? "early-overwrite" : "early-read",
                                      fmt::format("{} is {} while {} may still be loading it", registers,
                                                  lapse.use.writes() ? "overwritten" : "read", earlier));
      finding.sites = {functions_.siteOf(*lapse.step), functions_.siteOf(*entry.step, "loaded by")};
    }
    finding.possible = lapse.possible;
    finding.hint =
        fmt::format("put `{}` before it{}", isa::waitInstruction(entry.counter, entry.younger, target_),
                    earlier.starts_with("flat_") ? "; a flat load needs the waits of both LDS and other memory"
                    : entry.inOrder              ? ""
                                                 : "; scalar loads return in any order");
    return finding;
  }

  const Functions& functions_;
  const target::Target& target_;
  std::set<const isa::ControlFlow*> callers_;
  std::vector<Visit> visits_;
  std::map<std::pair<uint64_t, isa::Counter>, Lapse> lapses_;
};

} // namespace

std::vector<Finding> findMissingWaits(const Functions& functions) { return WaitChecker(functions).run(); }

} // namespace drywave::check
