// From each instruction that can be the first of a rule, a walk goes down every path until the rule's distance is
// covered. It carries the registers that are still at risk: one that is written again on the way drops out, since its
// new value is another instruction's concern.
#include "isa/hazards.h"

#include "isa/format.h"

#include <fmt/core.h>

#include <map>
#include <utility>

namespace drywave::isa {
namespace {

/// The fields of s_wait_alu, which older targets call s_waitcnt_depctr.
constexpr Field scalarWrites{0, 1}, vccWrites{1, 1}, vectorSgprWrites{9, 3}, vectorWrites{12, 4};

constexpr unsigned enough = 1000;

bool waitsFor(const Instruction& instruction, Field counter) {
  return (instruction.mnemonic == "s_wait_alu" || instruction.mnemonic == "s_waitcnt_depctr") &&
         counter.read(instruction.words) == 0;
}

/// Hardware itself waits for a vector instruction's SGPRs before a scalar one reads any that are in question.
bool scalarUnitReads(const Step& step, Registers registers) {
  return step.effects.is(ScalarAlu) && std::ranges::any_of(step.effects.uses, [&](const Use& use) {
           return !use.writes() && use.registers.overlaps(registers);
         });
}

/// How far the step takes the instructions on its two sides apart.
unsigned lengthOf(const Step& step, Spacing spacing, const target::Target& target) {
  const Instruction& instruction = step.instruction;
  const Effects& effects = step.effects;
  if (step.transfer == Transfer::Call)
    return enough;
  const bool drainsSgprs =
      effects.is(ScalarMemory) || (effects.is(VectorMemory) && instruction.encoding != Encoding::Flat);
  switch (spacing) {
  case Spacing::WaitStates:
    if (instruction.mnemonic == "s_nop")
      return 1 + (instruction.operands[0].value & (target.generation >= target::Generation::Gfx12 ? 127 : 15));
    return 1;
  case Spacing::VectorInstructions:
    return effects.is(VectorAlu);
  case Spacing::RealVectorWork:
    return effects.is(VectorAlu) && instruction.mnemonic != "v_nop";
  case Spacing::TranscendentalDone:
    if (effects.is(VectorMemory | DataShare) || waitsFor(instruction, vectorWrites))
      return enough;
    return effects.is(Transcendental) ? 3 : effects.is(VectorAlu);
  case Spacing::ScalarWriteDone:
    return drainsSgprs || waitsFor(instruction, scalarWrites);
  case Spacing::VectorWriteDone:
    return drainsSgprs || waitsFor(instruction, vectorSgprWrites) || scalarUnitReads(step, {0, VccLow});
  case Spacing::VccWriteDone:
    return drainsSgprs || waitsFor(instruction, vccWrites) || scalarUnitReads(step, {VccLow, 2});
  }
  std::unreachable();
}

/// A bit for each aligned pair of SGPRs.
uint64_t pairsReadByVectorUnit(const Step& step) {
  uint64_t pairs = 0;
  for (const Use& use : step.effects.uses)
    if (step.effects.is(VectorAlu) && !use.writes() && use.registers.first < Ttmp0)
      pairs |= uint64_t{1} << use.registers.first / 2;
  return pairs;
}

/// For each step, the same of all that may come before it.
std::vector<uint64_t> pairsReadBefore(const ControlFlow& flow) {
  std::vector<uint64_t> before(flow.size());
  std::vector<uint32_t> pending(flow.size());
  std::ranges::generate(pending, [index = flow.size()]() mutable { return --index; });
  while (!pending.empty()) {
    const Step& step = flow[pending.back()];
    const uint64_t pairs = before[pending.back()] | pairsReadByVectorUnit(step);
    pending.pop_back();
    for (const uint32_t next : step.successors)
      if ((pairs & ~std::exchange(before[next], before[next] | pairs)) != 0)
        pending.push_back(next);
  }
  return before;
}

class Search {
public:
  Search(const ControlFlow& flow, const target::Target& target) : flow_(flow), target_(target) {}

  std::vector<Hazard> run() {
    const std::vector<const HazardRule*> rules = hazardRulesOf(target_);
    if (std::ranges::count(rules, Relation::PairReadBefore, &HazardRule::relation) != 0)
      pairsRead_ = pairsReadBefore(flow_);
    for (uint32_t index = 0; index < flow_.size(); ++index)
      for (const HazardRule* rule : rules)
        if (rule->first.fits(flow_[index].instruction, flow_[index].effects))
          startAt(index, *rule);
    std::vector<Hazard> hazards;
    hazards.reserve(worst_.size());
    for (const auto& [place, hazard] : worst_)
      hazards.push_back(hazard);
    return hazards;
  }

private:
  /// A step that a walk has come to. Bit i of `atRisk` stands for the first party's i-th register.
  struct Visit {
    uint32_t index;
    unsigned distance;
    uint64_t atRisk;
    unsigned unitFreeAt; ///< The distance before which no further matrix product can start.
  };

  static uint64_t bitsOf(Registers part, Registers whole) {
    const Registers common = part & whole;
    return common.empty() ? 0 : ((uint64_t{1} << common.count) - 1) << (common.first - whole.first);
  }

  void startAt(uint32_t index, const HazardRule& rule) {
    const Effects& effects = flow_[index].effects;
    const int needed = rule.distance.fixed + (rule.distance.plusPasses ? static_cast<int>(effects.passes) : 0);
    if (needed <= 0 || flow_[index].transfer == Transfer::Call)
      return;
    Hazard hazard{.rule = &rule, .first = index, .needed = static_cast<unsigned>(needed)};
    if (rule.first.roles == 0)
      walk(hazard);
    for (const Use& use : effects.uses) {
      if ((use.role & rule.first.roles) == 0 || !use.registers.overlaps(rule.first.among) ||
          (rule.relation == Relation::PairReadBefore && !wasPairRead(index, use.registers)))
        continue;
      hazard.registers = use.registers;
      hazard.firstWrites = use.writes();
      walk(hazard);
    }
  }

  /// By the step itself, too.
  bool wasPairRead(uint32_t index, Registers registers) const {
    return ((pairsRead_[index] | pairsReadByVectorUnit(flow_[index])) >> registers.first / 2 & 1) != 0;
  }

  void walk(const Hazard& origin) {
    pending_.clear();
    seen_.clear();
    const auto goOn = [&](Visit visit) {
      for (const uint32_t next : flow_[visit.index].successors) {
        visit.index = next;
        pending_.push_back(visit);
      }
    };
    goOn({origin.first, 0, origin.registers.empty() ? 1 : bitsOf(origin.registers, origin.registers),
          std::max(flow_[origin.first].effects.passes, 1U) - 1});
    while (!pending_.empty()) {
      Visit visit = pending_.back();
      pending_.pop_back();
      if (flow_[visit.index].predecessors.size() > 1 || visit.index == 0) {
        if (wasSeen(visit))
          continue;
        seen_.push_back(visit);
      }
      if (meets(origin, visit))
        continue;
      pass(origin, visit);
      if (visit.distance < origin.needed && visit.atRisk != 0)
        goOn(visit);
    }
  }

  void pass(const Hazard& origin, Visit& visit) const {
    const Step& step = flow_[visit.index];
    for (const Use& use : step.effects.uses)
      if (use.role == Result && origin.firstWrites)
        visit.atRisk &= ~bitsOf(use.registers, origin.registers);
    // A product holds the wave until the one before it has left the unit, which hand-written code counts on.
    if (step.effects.is(Matrix) && origin.rule->spacing == Spacing::WaitStates) {
      visit.distance = std::max(visit.distance, visit.unitFreeAt);
      visit.unitFreeAt = visit.distance + step.effects.passes;
    }
    visit.distance += lengthOf(step, origin.rule->spacing, target_);
  }

  bool wasSeen(const Visit& visit) const {
    return std::ranges::any_of(seen_, [&](const Visit& earlier) {
      return earlier.index == visit.index && earlier.distance <= visit.distance &&
             earlier.unitFreeAt <= visit.unitFreeAt && (visit.atRisk & ~earlier.atRisk) == 0;
    });
  }

  /// Whether the step is the rule's second party, which is then noted.
  bool meets(const Hazard& origin, const Visit& visit) {
    const HazardRule& rule = *origin.rule;
    const Step& step = flow_[visit.index];
    if (!rule.second.fits(step.instruction, step.effects))
      return false;
    const bool sameMnemonic = step.instruction.mnemonic == flow_[origin.first].instruction.mnemonic;
    if (rule.relation == (sameMnemonic ? Relation::OtherMnemonic : Relation::SameMnemonic))
      return false;
    const auto shared = std::ranges::find_if(step.effects.uses, [&](const Use& use) {
      return (use.role & rule.second.roles) != 0 && (bitsOf(use.registers, origin.registers) & visit.atRisk) != 0 &&
             rule.relation != (use.registers == origin.registers ? Relation::OtherRegisters : Relation::SameRegisters);
    });
    if (rule.second.roles != 0 && shared == step.effects.uses.end())
      return false;

    Hazard hazard = origin;
    hazard.second = visit.index;
    hazard.found = visit.distance;
    if (rule.second.roles != 0) {
      hazard.registers = shared->registers & origin.registers;
      hazard.secondWrites = shared->writes();
    }
    Hazard& worst = worst_.try_emplace({visit.index, rule.spacing}, hazard).first->second;
    if (hazard.needed - hazard.found > worst.needed - worst.found)
      worst = hazard;
    return true;
  }

  const ControlFlow& flow_;
  const target::Target& target_;
  std::vector<uint64_t> pairsRead_;
  std::vector<Visit> pending_, seen_;
  std::map<std::pair<uint32_t, Spacing>, Hazard> worst_;
};

} // namespace

std::vector<std::string> Hazard::cure() const {
  constexpr unsigned longestNop = 8;
  const auto waitFor = [](std::string_view mnemonic, Field counter) {
    return std::vector{fmt::format("{} {:#x}", mnemonic, 0xffff & ~(counter.mask() << counter.first))};
  };
  std::vector<std::string> lines;
  switch (rule->spacing) {
  case Spacing::WaitStates:
    for (unsigned missing = needed - found; missing != 0; missing -= std::min(missing, longestNop))
      lines.push_back(fmt::format("s_nop {}", std::min(missing, longestNop) - 1));
    return lines;
  case Spacing::VectorInstructions:
    lines.assign(needed - found, "v_nop");
    return lines;
  case Spacing::RealVectorWork:
    return {"v_mov_b32 v0, v0"};
  case Spacing::TranscendentalDone:
    return waitFor("s_waitcnt_depctr", vectorWrites);
  case Spacing::ScalarWriteDone:
    return waitFor("s_wait_alu", scalarWrites);
  case Spacing::VectorWriteDone:
    return waitFor("s_wait_alu", vectorSgprWrites);
  case Spacing::VccWriteDone:
    return waitFor("s_wait_alu", vccWrites);
  }
  std::unreachable();
}

std::vector<Hazard> findHazards(const ControlFlow& flow, const target::Target& target) {
  return Search(flow, target).run();
}

} // namespace drywave::isa
