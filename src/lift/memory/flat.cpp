// Flat, global and scratch instructions, which share an encoding. Their operands come in the order destination, vector
// address, data, scalar address, without those that an instruction has no use for.
#include "lift/memory/access.h"
#include "lift/memory/address.h"
#include "lift/memory/atomics.h"
#include "lift/memory/memory.h"

namespace drywave::lift::memory {
namespace {

using ir::Space;

void loadToLds(Lifter& lifter, Space space, const Shape& shape) {
  const ir::Handle address = flatAddress(lifter, space, 0, 1, shape.bytes);
  writeLoadedToLds(lifter, shape, lifter.load(loadAccess(lifter, space, shape.bytes), lifter.exec(), address));
}

Semantics load(Space space, const Shape& shape) {
  return [=](Lifter& lifter) {
    if (lifter.flag("lds"))
      return loadToLds(lifter, space, shape);
    const ir::Handle address = flatAddress(lifter, space, 1, 2, shape.bytes);
    writeLoaded(lifter, lifter.operand(0), shape,
                lifter.load(loadAccess(lifter, space, shape.bytes), lifter.exec(), address));
  };
}

Semantics store(Space space, const Shape& shape) {
  return [=](Lifter& lifter) {
    const ir::Handle address = flatAddress(lifter, space, 0, 2, shape.bytes);
    lifter.store(storeAccess(lifter, space, shape.bytes), lifter.exec(), address,
                 readStored(lifter, lifter.operand(1), shape));
  };
}

Semantics atomic(Space space, const AtomicShape& shape) {
  return [=](Lifter& lifter) {
    const bool returns = returnsOldValue(lifter);
    const unsigned first = returns ? 1 : 0;
    const U64 address{flatAddress(lifter, space, first, first + 2, shape.bytes)};
    const U64 old = performAtomic(lifter, atomicAccess(lifter, space, shape.bytes, shape.op), lifter.exec(), address,
                                  lifter.operand(first + 1));
    if (returns)
      writeAtomicResult(lifter, lifter.operand(0), shape.bytes, old);
  };
}

/// One dword for each lane, side by side.
U64 globalAddressByLane(Lifter& lifter) {
  const isa::Operand& base = lifter.operand(1);
  if (base.kind == isa::Operand::Kind::Off)
    throw invalidInput("the instruction needs a scalar address");
  return lifter.read64(base) + lifter.modifier("offset", 0) + widen(laneId(lifter.builder()) * 4);
}

/// Calls `move` for each of the 32 registers of a block, with its address and the lanes that move it: none unless its
/// bit in M0 is set.
void forBlock(Lifter& lifter, Space space, ir::Handle start, isa::Operand registers, const auto& move) {
  // A kernel need not have all 32, as long as M0 leaves out those that it lacks.
  const unsigned limit = lifter.machine().descriptor.vgprs;
  const unsigned count = std::min(32U, limit - std::min<unsigned>(limit, registers.index));
  lifter.stopIf((widen(lifter.m0()) >> count) != 0, invalidInput("the block reaches past the kernel's VGPRs"));
  registers.dwords = 1;
  for (unsigned dword = 0; dword < count; ++dword, ++registers.index) {
    const ir::Handle address =
        space == Space::Scratch ? ir::Handle(U32{start} + (4 * dword)) : ir::Handle(U64{start} + (4 * dword));
    move(registers, address, Mask::fromBits(select(field(lifter.m0(), dword, 1) != 0, lifter.exec().bits(), 0)));
  }
}

void loadBlock(Lifter& lifter, Space space) {
  const ir::Access access = loadAccess(lifter, space, 4);
  forBlock(lifter, space, flatAddress(lifter, space, 1, 2, 4), lifter.operand(0),
           [&](const isa::Operand& place, ir::Handle address, Mask lanes) {
             lifter.write(place, lifter.load(access, lanes, address), lanes);
           });
}

void storeBlock(Lifter& lifter, Space space) {
  const ir::Access access = storeAccess(lifter, space, 4);
  forBlock(lifter, space, flatAddress(lifter, space, 0, 2, 4), lifter.operand(1),
           [&](const isa::Operand& place, ir::Handle address, Mask lanes) {
             lifter.store(access, lanes, address, lifter.readDwords(place));
           });
}

// In gfx1250's asynchronous copies, each lane names its own place in LDS. The offset applies to both addresses.

void copyToLds(Lifter& lifter, unsigned bytes) {
  ir::Access access = loadAccess(lifter, Space::Global, bytes);
  access.counter = ir::Counter::Async;
  const Dwords data = lifter.load(access, lifter.exec(), flatAddress(lifter, Space::Global, 1, 2, bytes));
  lifter.store(ldsAccess(bytes, access.counter), lifter.exec(),
               lifter.read(lifter.operand(0)) + lifter.modifier("offset", 0), data);
}

void copyFromLds(Lifter& lifter, unsigned bytes) {
  ir::Access access = storeAccess(lifter, Space::Global, bytes);
  access.counter = ir::Counter::Async;
  const Dwords data = lifter.load(ldsAccess(bytes, access.counter), lifter.exec(),
                                  lifter.read(lifter.operand(1)) + lifter.modifier("offset", 0));
  lifter.store(access, lifter.exec(), flatAddress(lifter, Space::Global, 0, 2, bytes), data);
}

void addSpace(Table& table, Space space, const std::string& name) {
  for (const Shape& shape : loadShapes()) {
    table.add(prefixed(name + "_load_", shape.names), load(space, shape));
    const bool goesToLds = space == Space::Global ? shape.bytes != 8 : space == Space::Scratch && shape.bytes <= 4;
    if (goesToLds && shape.half == isa::Operand::Half::Whole)
      table.add(prefixed(name + "_load_lds_", shape.names.substr(0, shape.names.find(' '))),
                [=](Lifter& lifter) { loadToLds(lifter, space, shape); });
  }
  for (const Shape& shape : storeShapes())
    table.add(prefixed(name + "_store_", shape.names), store(space, shape));
  if (space != Space::Scratch) {
    for (const AtomicShape& shape : vectorAtomics())
      table.add(prefixed(name + "_atomic_", shape.names), atomic(space, shape));
  }
  if (space != Space::Flat) {
    table.add(name + "_load_block", [=](Lifter& lifter) { loadBlock(lifter, space); });
    table.add(name + "_store_block", [=](Lifter& lifter) { storeBlock(lifter, space); });
  }
}

} // namespace

void addFlat(Table& table) {
  addSpace(table, Space::Flat, "flat");
  addSpace(table, Space::Global, "global");
  addSpace(table, Space::Scratch, "scratch");
  table.add("global_atomic_csub global_atomic_csub_u32", atomic(Space::Global, {.op = ir::AtomicOp::SubtractClamped}));
  table.add("global_atomic_ordered_add_b64", atomic(Space::Global, {.bytes = 8, .op = ir::AtomicOp::OrderedAdd}));

  table.add("global_load_dword_addtid global_load_addtid_b32", [](Lifter& lifter) {
    lifter.write(lifter.operand(0),
                 lifter.load(loadAccess(lifter, Space::Global, 4), lifter.exec(), globalAddressByLane(lifter)));
  });
  table.add("global_store_dword_addtid global_store_addtid_b32", [](Lifter& lifter) {
    lifter.store(storeAccess(lifter, Space::Global, 4), lifter.exec(), globalAddressByLane(lifter),
                 lifter.readDwords(lifter.operand(0)));
  });

  // Outside a cluster, a cluster's loads are plain ones. So are monitoring loads, since no sleep here needs waking.
  for (const uint8_t bytes : {1, 4, 8, 16}) {
    const unsigned bits = 8 * bytes;
    table.add(fmt::format("global_load_async_to_lds_b{0} cluster_load_async_to_lds_b{0}", bits),
              [=](Lifter& lifter) { copyToLds(lifter, bytes); });
    table.add(fmt::format("global_store_async_from_lds_b{}", bits),
              [=](Lifter& lifter) { copyFromLds(lifter, bytes); });
    if (bytes >= 4) {
      table.add(fmt::format("global_load_monitor_b{0} cluster_load_b{0}", bits), load(Space::Global, {.bytes = bytes}));
      table.add(fmt::format("flat_load_monitor_b{}", bits), load(Space::Flat, {.bytes = bytes}));
    }
  }

  table.add("global_wb", fence(true, false));
  table.add("global_inv", fence(false, true));
  table.add("global_wbinv", fence(true, true));
  table.add("global_prefetch_b8 flat_prefetch_b8", controlCache);
}

} // namespace drywave::lift::memory
