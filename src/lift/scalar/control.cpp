// Branches, calls, and the ways in which a wave ends.
#include "lift/scalar/formula.h"
#include "lift/scalar/scalar.h"

namespace drywave::lift::scalar {
namespace {

/// A branch counts dwords from the next instruction, in its last operand.
uint64_t branchTarget(const Lifter& lifter) {
  return lifter.instruction().next() + (4 * static_cast<int16_t>(lifter.instruction().operands.back().value));
}

Semantics branchIf(Bool (*condition)(Lifter&)) {
  return [condition](Lifter& lifter) { lifter.branch(condition(lifter), branchTarget(lifter)); };
}

void saveNextAddress(Lifter& lifter) { lifter.write(lifter.operand(0), lifter.absolute(lifter.instruction().next())); }

void addToProgramCounter(Lifter& lifter) {
  const U64 distance = as<U64>(read<I64>(lifter, 0));
  const uint64_t next = lifter.instruction().next();
  if (const ir::Node& node = lifter.builder()[distance.value]; node.op == ir::Op::Constant)
    lifter.jump(next + node.immediate);
  else
    lifter.exit(lifter.absolute(next) + distance);
}

void fault(Lifter& lifter, const std::string& message) {
  lifter.stopIf(lifter.constant<Bool>(true), Error(ErrorKind::KernelFault, message));
  lifter.finishWith(ir::Op::End);
}

void trap(Lifter& lifter) {
  // The trap handler ignores a debug trap when no debugger is attached.
  constexpr int64_t debugTrap = 3;
  if ((lifter.operand(0).value & 0xff) != debugTrap)
    fault(lifter, "the kernel trapped");
}

// A subvector loop runs its body once for each half of a wave64 that has active lanes. The half of EXEC that has to
// wait is parked in the first operand.

void beginSubvectorLoop(Lifter& lifter) {
  const U64 exec = lifter.exec().bits();
  const Bool startsLow = low(exec) != 0;
  lifter.write(lifter.operand(0), select(exec == 0, read<U32>(lifter, 0), select(startsLow, high(exec), 0)));
  lifter.setExec(Mask::fromBits(select(startsLow, widen(low(exec)), exec)));
  lifter.branch(exec == 0, branchTarget(lifter));
}

void endSubvectorLoop(Lifter& lifter) {
  const U64 exec = lifter.exec().bits();
  const U32 parked = read<U32>(lifter, 0);
  const Bool ranHigh = high(exec) != 0;
  const Bool again = !ranHigh & (parked != 0);
  lifter.write(lifter.operand(0), select(again, low(exec), parked));
  lifter.setExec(Mask::fromBits(select(ranHigh, pack(parked, high(exec)), select(again, pack(0, parked), exec))));
  lifter.branch(again, branchTarget(lifter));
}

} // namespace

void addControl(Table& table) {
  table.add("s_branch", [](Lifter& lifter) { lifter.jump(branchTarget(lifter)); });
  table.add("s_cbranch_scc0", branchIf([](Lifter& lifter) { return !lifter.scc(); }));
  table.add("s_cbranch_scc1", branchIf([](Lifter& lifter) { return lifter.scc(); }));
  table.add("s_cbranch_vccz", branchIf([](Lifter& lifter) { return lifter.vcc().empty(); }));
  table.add("s_cbranch_vccnz", branchIf([](Lifter& lifter) { return !lifter.vcc().empty(); }));
  table.add("s_cbranch_execz", branchIf([](Lifter& lifter) { return lifter.exec().empty(); }));
  table.add("s_cbranch_execnz", branchIf([](Lifter& lifter) { return !lifter.exec().empty(); }));
  // Only a debugger makes these branch.
  table.add("s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user",
            [](Lifter& /*lifter*/) {});
  table.add("s_subvector_loop_begin", beginSubvectorLoop);
  table.add("s_subvector_loop_end", endSubvectorLoop);

  table.add("s_getpc_b64 s_get_pc_i64", saveNextAddress);
  table.add("s_setpc_b64 s_set_pc_i64", [](Lifter& lifter) { lifter.exit(read<U64>(lifter, 0)); });
  table.add("s_add_pc_i64", addToProgramCounter);
  table.add("s_swappc_b64 s_swap_pc_i64", [](Lifter& lifter) {
    saveNextAddress(lifter);
    lifter.exit(read<U64>(lifter, 1));
  });
  table.add("s_call_b64 s_call_i64", [](Lifter& lifter) {
    saveNextAddress(lifter);
    lifter.jump(branchTarget(lifter));
  });

  table.add("s_endpgm s_endpgm_saved", [](Lifter& lifter) { lifter.finishWith(ir::Op::End); });
  table.add("s_setkill", [](Lifter& lifter) {
    if ((lifter.operand(0).value & 1) != 0)
      lifter.finishWith(ir::Op::End);
  });
  table.add("s_trap", trap);
  table.add("s_code_end", [](Lifter& lifter) { fault(lifter, "the kernel ran past the end of its code"); });
  table.add("s_sendmsghalt", [](Lifter& lifter) { fault(lifter, "the kernel halted"); });
  table.add("s_sethalt", [](Lifter& lifter) {
    if ((lifter.operand(0).value & 1) != 0)
      fault(lifter, "the kernel halted");
  });
}

} // namespace drywave::lift::scalar
