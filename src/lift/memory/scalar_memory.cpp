// The scalar unit's loads, stores and atomics. They ignore EXEC, and the address bits below their own alignment.
#include "lift/memory/access.h"
#include "lift/memory/address.h"
#include "lift/memory/atomics.h"
#include "lift/memory/memory.h"

namespace drywave::lift::memory {
namespace {

enum class Base : uint8_t {
  Pointer,
  Buffer,
  Scratch, ///< A pointer whose offset register counts rows of 64 bytes.
};

BufferPlace placeOf(Lifter& lifter, Base base, unsigned bytes) {
  const int64_t alignment = -static_cast<int64_t>(std::min(bytes, 4U));
  const isa::Operand& last = lifter.operand(2);
  const bool isImmediate = last.kind == isa::Operand::Kind::Immediate;
  const unsigned scale = base == Base::Scratch ? 64 : lifter.flag("scale_offset") ? bytes : 1;
  const U64 variable = isImmediate ? lifter.constant<U64>(0) : widen(lifter.read(last)) * scale;
  const U64 offset = (variable & alignment) + ((isImmediate ? last.value : lifter.modifier("offset", 0)) & alignment);
  if (base != Base::Buffer)
    return {(lifter.read64(lifter.operand(1)) & alignment) + offset, lifter.constant(~0U)};
  const ScalarBuffer buffer = scalarBuffer(lifter, lifter.operand(1));
  return {(buffer.base & alignment) + offset, asRoom(remaining(buffer.bytes, offset))};
}

ir::Access scalar(ir::Access access) {
  access.counter = ir::Counter::Scalar;
  return access;
}

Semantics load(Base base, const Shape& shape) {
  return [=](Lifter& lifter) {
    const BufferPlace place = placeOf(lifter, base, shape.bytes);
    const ir::Access access = scalar(loadAccess(lifter, ir::Space::Global, shape.bytes));
    const Dwords loaded = lifter.load(access, Mask::all(lifter.builder()), place.address, place.room);
    lifter.write(lifter.operand(0), extended(shape, loaded));
  };
}

Semantics store(Base base, unsigned bytes) {
  return [=](Lifter& lifter) {
    const BufferPlace place = placeOf(lifter, base, bytes);
    lifter.store(scalar(storeAccess(lifter, ir::Space::Global, bytes)), firstLane(lifter), place.address,
                 lifter.readDwords(lifter.operand(0)), place.room);
  };
}

Semantics atomic(Base base, const AtomicShape& shape) {
  return [=](Lifter& lifter) {
    const BufferPlace place = placeOf(lifter, base, shape.bytes);
    const Bool inRange = place.holds(shape.bytes);
    const U64 old = performAtomic(lifter, scalar(atomicAccess(lifter, ir::Space::Global, shape.bytes, shape.op)),
                                  firstLane(lifter).where(inRange), place.address, lifter.operand(0));
    if (returnsOldValue(lifter))
      writeAtomicResult(lifter, lifter.operand(0), shape.bytes,
                        select(inRange, pack(readLane(low(old), 0), readLane(high(old), 0)), 0));
  };
}

constexpr Shape scalarLoads[] = {
    {.names = "u8", .bytes = 1},
    {.names = "i8", .bytes = 1, .isSigned = true},
    {.names = "u16", .bytes = 2},
    {.names = "i16", .bytes = 2, .isSigned = true},
    {.names = "dword b32", .bytes = 4},
    {.names = "dwordx2 b64", .bytes = 8},
    {.names = "b96", .bytes = 12},
    {.names = "dwordx4 b128", .bytes = 16},
    {.names = "dwordx8 b256", .bytes = 32},
    {.names = "dwordx16 b512", .bytes = 64},
};

constexpr Shape gfx9Shapes[] = {
    {.names = "dword", .bytes = 4}, {.names = "dwordx2", .bytes = 8}, {.names = "dwordx4", .bytes = 16}};

} // namespace

void addScalarMemory(Table& table) {
  for (const Shape& shape : scalarLoads) {
    table.add(prefixed("s_load_", shape.names), load(Base::Pointer, shape));
    table.add(prefixed("s_buffer_load_", shape.names), load(Base::Buffer, shape));
  }
  for (const Shape& shape : gfx9Shapes) {
    table.add(prefixed("s_scratch_load_", shape.names), load(Base::Scratch, shape));
    table.add(prefixed("s_store_", shape.names), store(Base::Pointer, shape.bytes));
    table.add(prefixed("s_buffer_store_", shape.names), store(Base::Buffer, shape.bytes));
    table.add(prefixed("s_scratch_store_", shape.names), store(Base::Scratch, shape.bytes));
  }
  for (const AtomicShape& shape : integerAtomics()) {
    const std::string_view name = shape.names.substr(0, shape.names.find(' '));
    table.add(prefixed("s_atomic_", name), atomic(Base::Pointer, shape));
    table.add(prefixed("s_buffer_atomic_", name), atomic(Base::Buffer, shape));
  }
  table.add("s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol s_dcache_discard s_dcache_discard_x2 s_gl1_inv "
            "s_atc_probe s_atc_probe_buffer s_prefetch_inst s_prefetch_inst_pc_rel s_prefetch_data "
            "s_prefetch_data_pc_rel s_buffer_prefetch_data",
            controlCache);
}

} // namespace drywave::lift::memory
