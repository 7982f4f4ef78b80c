// A scalar write ends the life of its register's old value. A vector write ends it only in the active lanes, and the
// others are read again once control flow has joined, or at any time by instructions that cross lanes. So it counts
// only where EXEC is sure to be as the wave started, which a walk forward finds by following the copies of EXEC that
// compilers keep around an `if` or a loop.
#include "isa/liveness.h"

#include "isa/spelling.h"

#include <set>
#include <utility>

namespace drywave::isa {
namespace {

struct Masks {
  using Scalars = std::bitset<Hardware0>;

  bool execIsFull = false;
  Scalars full; ///< Those at which a mask starts that has every lane,
  Scalars rest; ///< or every lane that EXEC lacks.

  bool meet(const Masks& other) {
    const Masks old = *this;
    // While EXEC is full, any mask has the lanes that it lacks.
    rest = execIsFull ? other.rest : other.execIsFull ? rest : rest & other.rest;
    execIsFull &= other.execIsFull;
    full &= other.full;
    return *this != old;
  }
  bool operator==(const Masks&) const = default;
};

class MaskWalk {
public:
  MaskWalk(const Step& step, unsigned waveSize, const Masks& before)
      : step_(step), waveSize_(waveSize), before_(before), after_(before) {}

  Masks run() {
    if (step_.transfer == Transfer::Call)
      return {};
    for (const Use& use : step_.effects.uses)
      if (use.writes() && use.registers.first < Hardware0)
        forget(use.registers);
    const std::string_view mnemonic = step_.instruction.mnemonic;
    if (step_.effects.is(ScalarAlu) && mnemonic.ends_with(waveSize_ == 64 ? "_b64" : "_b32"))
      learn(mnemonic.substr(2, mnemonic.size() - 6));
    return after_;
  }

private:
  Registers operand(size_t index) const { return Registers::of(step_.instruction.operands[index], waveSize_); }
  bool isExec(size_t index) const { return operand(index).first == ExecLow; }
  bool isFull(size_t index) const {
    const Operand& source = step_.instruction.operands[index];
    if (operand(index).empty())
      return source.kind == Operand::Kind::InlineInteger && source.value == -1;
    return isExec(index) ? before_.execIsFull : before_.full[operand(index).first];
  }
  bool isRest(size_t index) const {
    return before_.execIsFull || isFull(index) || (!operand(index).empty() && before_.rest[operand(index).first]);
  }

  void forget(Registers written) {
    for (unsigned number = written.first / (waveSize_ / 32) * (waveSize_ / 32); number < written.end(); ++number)
      after_.full[number] = after_.rest[number] = false;
    if (written.overlaps(Registers::mask(ExecLow, waveSize_))) {
      after_.execIsFull = false;
      after_.rest.reset();
    }
  }

  void setFull(bool value) {
    if (isExec(0))
      after_.execIsFull = value;
    else if (!operand(0).empty())
      after_.full[operand(0).first] = value;
  }
  void setRest(size_t index, bool value) {
    if (!operand(index).empty() && !isExec(index))
      after_.rest[operand(index).first] = value;
  }

  void learn(std::string_view operation) {
    if (operation == "mov") {
      setFull(isFull(1));
    } else if (operation.ends_with("_saveexec")) {
      setFull(before_.execIsFull);
      after_.execIsFull = operation == "or_saveexec" && isRest(1);
    } else if (operation == "or") {
      setFull((isExec(1) && isRest(2)) || (isExec(2) && isRest(1)));
      setRest(0, isRest(1) || isRest(2));
    } else if (operation == "xor" && !isExec(0)) {
      setRest(0, (isExec(1) && isFull(2)) || (isExec(2) && isFull(1)));
    } else if (isExec(0) && (operation == "xor" || operation == "andn2" || operation == "and_not1") && isExec(1)) {
      setRest(2, isRest(2));
    }
  }

  const Step& step_;
  unsigned waveSize_;
  const Masks& before_;
  Masks after_;
};

std::vector<bool> stepsWithAllLanes(const ControlFlow& flow, unsigned waveSize, bool isKernel) {
  std::vector<std::optional<Masks>> before(flow.size());
  before[0] = Masks{.execIsFull = isKernel};
  for (std::set<uint32_t> pending{0}; !pending.empty();) {
    const uint32_t index = pending.extract(pending.begin()).value();
    const Masks after = MaskWalk(flow[index], waveSize, *before[index]).run();
    for (const uint32_t next : flow[index].successors) {
      if (!before[next])
        before[next] = after;
      else if (!before[next]->meet(after))
        continue;
      pending.insert(next);
    }
  }
  std::vector<bool> allLanes(flow.size());
  for (uint32_t index = 0; index < flow.size(); ++index)
    allLanes[index] = before[index] && before[index]->execIsFull;
  return allLanes;
}

std::vector<const Instruction*> indexingOf(const ControlFlow& flow) {
  std::vector<const Instruction*> indexing(flow.size());
  std::vector<uint32_t> pending;
  for (uint32_t index = 0; index < flow.size(); ++index)
    if (flow[index].instruction.mnemonic == "s_set_gpr_idx_on")
      pending.push_back(index);
  while (!pending.empty()) {
    const Step& step = flow[pending.back()];
    const bool sets = startsWithAny(step.instruction.mnemonic, {"s_set_gpr_idx_on", "s_set_gpr_idx_mode"});
    const Instruction* setting = sets ? &step.instruction : indexing[pending.back()];
    pending.pop_back();
    for (const uint32_t next : step.successors) {
      if (indexing[next] == nullptr && step.instruction.mnemonic != "s_set_gpr_idx_off") {
        indexing[next] = setting;
        pending.push_back(next);
      }
    }
  }
  return indexing;
}

} // namespace

bool RegisterSet::overlaps(Registers registers) const { return extentIn(registers) != 0; }

unsigned RegisterSet::extentIn(Registers among) const {
  unsigned count = among.count;
  while (count != 0 && !bits_[among.first + count - 1])
    --count;
  return count;
}

bool indexesRegisters(const Instruction& instruction, const target::Target& target) {
  if (instruction.encoding == Encoding::Image)
    return target.generation == target::Generation::Gfx9;
  return containsAny(instruction.mnemonic, {"movrel", "swaprel", "gpr_idx_on"});
}

Liveness::Liveness(const ControlFlow& flow, const target::Target& target, unsigned waveSize, bool isKernel,
                   const RegisterSet& unknown)
    : flow_(flow), target_(target), unknown_(unknown), allLanes_(stepsWithAllLanes(flow, waveSize, isKernel)),
      indexing_(indexingOf(flow)), before_(flow.size()) {
  std::vector<bool> stale(flow.size(), true);
  for (bool again = true; std::exchange(again, false);) {
    for (uint32_t index = flow.size(); index-- != 0;) {
      if (!stale[index])
        continue;
      stale[index] = false;
      const RegisterSet live = through(index);
      if (std::exchange(before_[index], live) == live)
        continue;
      for (const uint32_t earlier : flow[index].predecessors) {
        stale[earlier] = true;
        again |= earlier >= index;
      }
    }
  }
}

RegisterSet Liveness::after(uint32_t step) const {
  RegisterSet live = flow_[step].transfer == Transfer::Jump && !flow_[step].target ? unknown_ : RegisterSet{};
  for (const uint32_t next : flow_[step].successors)
    live |= before_[next];
  return live;
}

RegisterSet Liveness::through(uint32_t index) const {
  const Step& step = flow_[index];
  RegisterSet live = after(index);
  for (const Use& use : step.effects.uses)
    if (use.role == Result && use.registers.half == Operand::Half::Whole &&
        (!use.registers.isVector() || allLanes_[index]))
      live.remove(use.registers);
  for (const Use& use : step.effects.uses)
    if (!use.writes())
      live.add(use.registers);
  if (step.transfer == Transfer::Call || indexing_[index] != nullptr || indexesRegisters(step.instruction, target_))
    live |= unknown_;
  return live;
}

} // namespace drywave::isa
