// Waits, barriers, sleeps and messages, and the instructions that only tune the hardware.
#include "isa/counters.h"
#include "lift/scalar/scalar.h"

namespace drywave::lift::scalar {
namespace {

using target::Generation;

// The IR knows nothing of machine code, so it has counters of its own. A wait's bits pass from one set to the other.
static_assert(bitOf(ir::Counter::Load) == bitOf(isa::Counter::Load) &&
              bitOf(ir::Counter::Store) == bitOf(isa::Counter::Store) &&
              bitOf(ir::Counter::Lds) == bitOf(isa::Counter::Lds) &&
              bitOf(ir::Counter::Scalar) == bitOf(isa::Counter::Scalar) &&
              bitOf(ir::Counter::Sample) == bitOf(isa::Counter::Sample) &&
              bitOf(ir::Counter::Async) == bitOf(isa::Counter::Async) &&
              bitOf(ir::Counter::Tensor) == bitOf(isa::Counter::Tensor));

void wait(Lifter& lifter) {
  for (const auto [counters, outstanding] : isa::waitsOf(lifter.instruction(), lifter.target()))
    lifter.builder().add(ir::Op::Wait, ir::Type::None, {}, immediateOf(ir::WaitCount{counters, outstanding}));
}

Bool arrive(Lifter& lifter) { return ir::make<U32>(&lifter.builder(), ir::Op::Arrive, {}) != 0; }

/// False for the barriers that a kernel's signals and waits do not reach: none (0), the trap handler's (-2, -4), and
/// that of a cluster (-3), since every workgroup runs on its own.
bool namesWorkgroupBarrier(const Lifter& lifter) {
  const isa::Operand& operand = lifter.operand(0);
  const auto id = static_cast<int16_t>(operand.value);
  const bool isNumber = operand.kind == isa::Operand::Kind::InlineInteger || //
                        operand.kind == isa::Operand::Kind::Immediate;
  if (!isNumber || id > 0 || id < -4)
    throw unsupported("named barriers are not implemented");
  return id == -1;
}

U64 realTime(Lifter& lifter) { return ir::make<U64>(&lifter.builder(), ir::Op::Clock, {}); }

enum Message : uint8_t {
  Interrupt = 1,
  DeallocateVgprs = 3,
  GetDoorbell = 0x80,
  GetRealTime = 0x83,
  GetShaderEngine = 0x87,
};

void sendMessage(Lifter& lifter) {
  const auto message = static_cast<uint64_t>(lifter.operand(0).value);
  if (message == Interrupt)
    lifter.builder().add(ir::Op::Message, ir::Type::None, {lifter.m0().value}, message);
  else if (message != DeallocateVgprs || lifter.target().generation < Generation::Gfx11)
    throw unsupported("message {} is not implemented", message);
}

U64 answerMessage(Lifter& lifter) {
  switch (const int64_t message = lifter.operand(1).value) {
  case GetRealTime:
    return realTime(lifter);
  case GetDoorbell:
  case GetShaderEngine:
    return lifter.constant<U64>(0);
  default:
    throw unsupported("message {} is not implemented", message);
  }
}

} // namespace

void addSynchronisation(Table& table) {
  table.add("s_waitcnt s_waitcnt_vmcnt s_waitcnt_lgkmcnt s_waitcnt_vscnt s_wait_loadcnt s_wait_storecnt "
            "s_wait_samplecnt s_wait_dscnt s_wait_kmcnt s_wait_asynccnt s_wait_tensorcnt s_wait_loadcnt_dscnt "
            "s_wait_storecnt_dscnt s_wait_idle",
            wait);

  table.add("s_barrier", [](Lifter& lifter) {
    arrive(lifter);
    lifter.finishWith(ir::Op::Await);
  });
  table.add("s_barrier_signal", [](Lifter& lifter) {
    if (namesWorkgroupBarrier(lifter))
      arrive(lifter);
  });
  table.add("s_barrier_signal_isfirst", [](Lifter& lifter) {
    lifter.setScc(namesWorkgroupBarrier(lifter) ? arrive(lifter) : lifter.constant<Bool>(false));
  });
  table.add("s_barrier_wait", [](Lifter& lifter) {
    if (namesWorkgroupBarrier(lifter))
      lifter.finishWith(ir::Op::Await);
  });
  table.add("s_sleep s_sleep_var s_monitor_sleep", [](Lifter& lifter) { lifter.finishWith(ir::Op::Yield); });

  table.add("s_sendmsg", sendMessage);
  table.add("s_sendmsg_rtn_b32", [](Lifter& lifter) { lifter.write(lifter.operand(0), low(answerMessage(lifter))); });
  table.add("s_sendmsg_rtn_b64", [](Lifter& lifter) { lifter.write(lifter.operand(0), answerMessage(lifter)); });
  table.add("s_memrealtime", [](Lifter& lifter) { lifter.write(lifter.operand(0), realTime(lifter)); });

  // Scheduling, tracing, and waits for things that take no time here.
  table.add("s_nop s_delay_alu s_clause s_setprio s_setprio_inc_wg s_wakeup s_version s_incperflevel s_decperflevel "
            "s_ttracedata s_ttracedata_imm s_inst_prefetch s_set_inst_prefetch_distance s_icache_inv "
            "s_waitcnt_depctr s_wait_alu s_waitcnt_expcnt s_wait_expcnt s_wait_bvhcnt s_wait_xcnt s_wait_event",
            [](Lifter& /*lifter*/) {});
}

} // namespace drywave::lift::scalar
