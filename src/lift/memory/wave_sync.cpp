// The barrier's low half counts the waves that have arrived, and its high half the times that it has opened. A wave
// counts itself in, and then repeats the instruction until the high half moves on. The last to arrive moves it.
#include "lift/memory/wave_sync.h"

#include "ir/atomic.h"
#include "lift/memory/access.h"
#include "lift/memory/memory.h"

namespace drywave::lift::memory {
namespace {

constexpr uint32_t arrivals = 0xffff;

U64 findBarrier(Lifter& lifter) {
  const U32 resource = (field(lifter.m0(), 16, 6) + lifter.modifier("offset", 0)) & 63;
  lifter.stopIf(resource != 0, unsupported("only the first global wave sync resource is implemented"));
  const Dwords address = lifter.load({.bytes = 8, .counter = ir::Counter::Scalar}, firstLane(lifter),
                                     ir::input(lifter.builder(), ir::Input::QueueAddress) + waveSyncOffset);
  const U64 barrier = pack(readLane(address[0], 0), readLane(address[1], 0));
  lifter.stopIf(barrier == 0, Error(ErrorKind::KernelFault, "only a cooperative launch has a grid barrier"));
  return barrier;
}

/// Hardware takes the number of other waves from the round before, and this from the present one. They are the same
/// unless a kernel changes it.
void meet(Lifter& lifter) {
  ir::Builder& builder = lifter.builder();
  lifter.flag("gds");
  const U64 barrier = findBarrier(lifter);
  constexpr ir::Access access{.counter = ir::Counter::Lds, .scope = ir::Scope::Device, .atomic = ir::AtomicOp::Add};
  const auto add = [&](Bool condition, U32 amount) {
    return readLane(low(lifter.atomic(access, firstLane(lifter).where(condition), barrier, widen(amount))), 0);
  };
  const U32 others = readLane(lifter.read(lifter.operand(0)), trailingZeros(lifter.exec().bits()));

  // While the wave waits, its progress is the round in which it arrived, with ones below.
  constexpr uint64_t progress = immediateOf(ir::Register{.number = ir::Register::Progress});
  const U32 earlier = ir::make<U32>(&builder, ir::Op::GetRegister, {}, progress);
  const Bool arrives = earlier == 0;
  const U32 ticket = add(arrives, lifter.constant(1)), round = select(arrives, ticket | arrivals, earlier);
  add(arrives & ((ticket & arrivals) == others), arrivals - others);
  const U32 now = lifter.load(access, firstLane(lifter), barrier)[0];
  const Bool passes = (readLane(now, 0) | arrivals) != round;
  builder.add(ir::Op::SetRegister, ir::Type::None, {select(passes, 0, round).value}, progress);
  // The library empties its caches before the barrier and not after, but tools should see an order all the same.
  builder.add(ir::Op::Fence, ir::Type::None, {}, immediateOf(ir::Fence{.invalidates = true}));
  lifter.branch(!passes, lifter.instruction().address);
}

} // namespace

void addWaveSync(Table& table) { table.add("ds_gws_barrier", meet); }

} // namespace drywave::lift::memory
