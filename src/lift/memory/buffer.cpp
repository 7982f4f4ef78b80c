// Buffer instructions that have no format.
#include "lift/memory/access.h"
#include "lift/memory/address.h"
#include "lift/memory/atomics.h"
#include "lift/memory/memory.h"

namespace drywave::lift::memory {
namespace {

void load(Lifter& lifter, const Shape& shape) {
  const BufferPlace place = bufferPlace(lifter, shape.bytes);
  Dwords loaded =
      lifter.load(loadAccess(lifter, ir::Space::Global, shape.bytes), lifter.exec(), place.address, place.room);
  if (lifter.flag("lds"))
    writeLoadedToLds(lifter, shape, std::move(loaded));
  else
    writeLoaded(lifter, lifter.operand(0), shape, std::move(loaded));
}

void store(Lifter& lifter, const Shape& shape) {
  const BufferPlace place = bufferPlace(lifter, shape.bytes);
  lifter.store(storeAccess(lifter, ir::Space::Global, shape.bytes), lifter.exec(), place.address,
               readStored(lifter, lifter.operand(0), shape), place.room);
}

Semantics atomic(const AtomicShape& shape) {
  return [shape](Lifter& lifter) {
    const BufferPlace place = bufferPlace(lifter, shape.bytes);
    const Bool inRange = place.holds(shape.bytes);
    const U64 old = performAtomic(lifter, atomicAccess(lifter, ir::Space::Global, shape.bytes, shape.op),
                                  lifter.exec().where(inRange), place.address, lifter.operand(0));
    if (returnsOldValue(lifter))
      writeAtomicResult(lifter, lifter.operand(0), shape.bytes, select(inRange, old, 0));
  };
}

} // namespace

void addBuffer(Table& table) {
  for (const Shape& shape : loadShapes())
    table.add(prefixed("buffer_load_", shape.names), [&shape](Lifter& lifter) { load(lifter, shape); });
  for (const Shape& shape : storeShapes())
    table.add(prefixed("buffer_store_", shape.names), [&shape](Lifter& lifter) { store(lifter, shape); });
  for (const AtomicShape& shape : vectorAtomics())
    table.add(prefixed("buffer_atomic_", shape.names), atomic(shape));
  table.add("buffer_atomic_csub buffer_atomic_csub_u32", atomic({.op = ir::AtomicOp::SubtractClamped}));

  table.add("buffer_wbl2", fence(true, false));
  table.add("buffer_inv", fence(false, true));
  table.add("buffer_gl0_inv", fence(false, true, ir::Scope::Workgroup));
  table.add("buffer_wbinvl1 buffer_wbinvl1_vol buffer_gl1_inv", fence(false, true, ir::Scope::Device));
  table.add("buffer_invl2", fence(false, true, ir::Scope::System));
}

} // namespace drywave::lift::memory
