// Loads, stores and atomics on the workgroup's local data share.
#include "lift/memory/access.h"
#include "lift/memory/atomics.h"
#include "lift/memory/memory.h"
#include "support/text.h"

namespace drywave::lift::memory {
namespace {

using enum ir::AtomicOp;

U32 addressIn(Lifter& lifter, unsigned operand) {
  return lifter.read(lifter.operand(operand)) + lifter.modifier("offset", 0);
}

U32 addressByLane(Lifter& lifter) { return addressFromM0(lifter) + (laneId(lifter.builder()) * 4); }

ir::Access ldsAtomic(unsigned bytes, ir::AtomicOp op, ir::Counter counter = ir::Counter::Lds) {
  ir::Access access = ldsAccess(bytes, counter);
  access.atomic = op;
  return access;
}

/// The two places of a two-address instruction. When they coincide, only the first data is stored.
struct Pair {
  U32 first, second;
  int64_t distance;

  Pair(Lifter& lifter, unsigned operand, unsigned unit) {
    const int64_t offset0 = lifter.modifier("offset0", 0) * unit, offset1 = lifter.modifier("offset1", 0) * unit;
    first = lifter.read(lifter.operand(operand)) + offset0;
    second = lifter.read(lifter.operand(operand)) + offset1;
    distance = offset1 - offset0;
  }
};

Dwords joined(Dwords first, const Dwords& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

void loadPair(Lifter& lifter, unsigned bytes, unsigned unit) {
  const Pair pair(lifter, 1, unit);
  if (pair.distance == bytes)
    return lifter.write(lifter.operand(0), lifter.load(ldsAccess(2 * bytes), lifter.exec(), pair.first));
  const Dwords first = lifter.load(ldsAccess(bytes), lifter.exec(), pair.first);
  lifter.write(lifter.operand(0), joined(first, lifter.load(ldsAccess(bytes), lifter.exec(), pair.second)));
}

void storePair(Lifter& lifter, unsigned bytes, unsigned unit) {
  const Pair pair(lifter, 0, unit);
  const Dwords first = lifter.readDwords(lifter.operand(1)), second = lifter.readDwords(lifter.operand(2));
  if (pair.distance == bytes)
    return lifter.store(ldsAccess(2 * bytes), lifter.exec(), pair.first, joined(first, second));
  lifter.store(ldsAccess(bytes), lifter.exec(), pair.first, first);
  if (pair.distance != 0)
    lifter.store(ldsAccess(bytes), lifter.exec(), pair.second, second);
}

void exchangePair(Lifter& lifter, unsigned bytes, unsigned unit) {
  const Pair pair(lifter, 1, unit);
  const auto exchange = [&](U32 address, unsigned data) {
    const U64 old = lifter.atomic(ldsAtomic(bytes, Swap), lifter.exec(), address,
                                  readAtomicData(lifter, lifter.operand(data), bytes));
    return bytes == 8 ? Dwords{low(old), high(old)} : Dwords{low(old)};
  };
  const Dwords first = exchange(pair.first, 2);
  lifter.write(lifter.operand(0), joined(first, pair.distance == 0 ? first : exchange(pair.second, 3)));
}

/// Which mnemonics an atomic has besides the one that returns the old value.
enum class Forms : uint8_t { OnlyReturning, Plain, PlainAndSrc2 };

struct LdsAtomic {
  std::string_view name, types;
  ir::AtomicOp op;
  Forms forms = Forms::PlainAndSrc2;
  bool comparandFirst = false;
};

constexpr LdsAtomic atomics[] = {
    {"add", "u32 u64", Add},
    {"sub", "u32 u64", Subtract},
    {"rsub", "u32 u64", ReverseSubtract},
    {"inc", "u32 u64", Increment},
    {"dec", "u32 u64", Decrement},
    {"min", "i32 i64", MinSigned},
    {"min", "u32 u64", MinUnsigned},
    {"max", "i32 i64", MaxSigned},
    {"max", "u32 u64", MaxUnsigned},
    {"and", "b32 b64", And},
    {"or", "b32 b64", Or},
    {"xor", "b32 b64", Xor},
    {"add", "f32", FloatAdd},
    {"min", "f32 f64", FloatMin},
    {"max", "f32 f64", FloatMax},
    {"sub_clamp", "u32", SubtractClamped, Forms::Plain},
    {"cond_sub", "u32", SubtractIfFits, Forms::Plain},
    {"mskor", "b32 b64", MaskedOr, Forms::Plain},
    {"add", "f64", FloatAdd, Forms::Plain},
    {"min_num", "f32 f64", FloatMin, Forms::Plain},
    {"max_num", "f32 f64", FloatMax, Forms::Plain},
    {"pk_add", "f16", PackedHalfAdd, Forms::Plain},
    {"pk_add", "bf16", PackedBfloatAdd, Forms::Plain},
    {"cmpstore", "b32 b64", CompareSwap, Forms::Plain},
    {"cmpstore", "f32 f64", FloatCompareSwap, Forms::Plain},
    {.name = "cmpst", .types = "b32 b64", .op = CompareSwap, .forms = Forms::Plain, .comparandFirst = true},
    {.name = "cmpst", .types = "f32 f64", .op = FloatCompareSwap, .forms = Forms::Plain, .comparandFirst = true},
    {"wrxchg", "b32 b64", Swap, Forms::OnlyReturning},
    {"storexchg", "b32 b64", Swap, Forms::OnlyReturning},
    {"wrap", "b32", Wrap, Forms::OnlyReturning},
    {"condxchg32", "b64", SwapFlagged, Forms::OnlyReturning},
    {"atomic_barrier_arrive", "b64", BarrierArrive, Forms::OnlyReturning},
};

/// In LDS, a sum of singles follows MODE.
ir::Access underMode(Lifter& lifter, unsigned bytes, ir::AtomicOp op) {
  const bool flushes = op == FloatAdd && bytes == 4 && lifter.builder().mode(ir::Format::F32).flushResult;
  return ldsAtomic(bytes, flushes ? FloatAddFlushed : op);
}

/// gfx908's atomics that take their operand from LDS too, a signed number of dwords away. That number is in the offset,
/// or in the top 15 bits of the address register if the offset's top bit says so.
Semantics atomicWithinLds(ir::AtomicOp op, unsigned bytes) {
  return [=](Lifter& lifter) {
    const U32 given = lifter.read(lifter.operand(0));
    const int64_t offset = lifter.modifier("offset", 0);
    const bool perLane = (offset & 0x8000) != 0;
    const U32 address = perLane ? field(given, 0, 17) : given;
    const I32 distance = perLane ? as<I32>(given) >> 17 : field(lifter.constant<I32>(offset), 0, 15);
    const Dwords data = lifter.load(ldsAccess(bytes), lifter.exec(), address + as<U32>(distance * 4));
    lifter.atomic(underMode(lifter, bytes, op), lifter.exec(), address, pack(data.front(), data.back()));
  };
}

Semantics atomic(const LdsAtomic& kind, unsigned bytes, bool returns) {
  return [=](Lifter& lifter) {
    const unsigned address = returns ? 1 : 0;
    U64 data = readAtomicData(lifter, lifter.operand(address + 1), bytes);
    U64 second = address + 2 < lifter.operandCount() ? readAtomicData(lifter, lifter.operand(address + 2), bytes)
                                                     : lifter.constant<U64>(0);
    if (kind.comparandFirst)
      std::swap(data, second);
    const U64 old =
        lifter.atomic(underMode(lifter, bytes, kind.op), lifter.exec(), addressIn(lifter, address), data, second);
    if (returns)
      writeAtomicResult(lifter, lifter.operand(0), bytes, old);
  };
}

/// Moves one counter by the number of active lanes, all of which get its old value.
Semantics countLanes(ir::AtomicOp op) {
  return [=](Lifter& lifter) {
    const U64 exec = lifter.exec().bits();
    const U64 old =
        lifter.atomic(ldsAtomic(4, op), Mask::fromBits(exec & -exec), addressFromM0(lifter), widen(popCount(exec)));
    lifter.write(lifter.operand(0), readLane(low(old), trailingZeros(exec)));
  };
}

void addPairs(Table& table, unsigned bytes, bool strided) {
  const unsigned unit = strided ? 64 * bytes : bytes;
  const auto names = [&](std::string_view older, std::string_view newer, std::string_view suffix) {
    return fmt::format("ds_{0}2{1}{4}_b{5} ds_{2}_2addr{3}{4}_b{5}", older, strided ? "st64" : "", newer,
                       strided ? "_stride64" : "", suffix, 8 * bytes);
  };
  table.add(names("read", "load", ""), [=](Lifter& lifter) { loadPair(lifter, bytes, unit); });
  table.add(names("write", "store", ""), [=](Lifter& lifter) { storePair(lifter, bytes, unit); });
  table.add(names("wrxchg", "storexchg", "_rtn"), [=](Lifter& lifter) { exchangePair(lifter, bytes, unit); });
}

} // namespace

void addLds(Table& table) {
  for (const Shape& shape : loadShapes()) {
    table.add(fmt::format("ds_read_{0} ds_load_{0}", shape.ldsName), [&shape](Lifter& lifter) {
      writeLoaded(lifter, lifter.operand(0), shape,
                  lifter.load(ldsAccess(shape.bytes), lifter.exec(), addressIn(lifter, 1)));
    });
  }
  for (const Shape& shape : storeShapes()) {
    table.add(fmt::format("ds_write_{0} ds_store_{0}", shape.ldsName), [&shape](Lifter& lifter) {
      lifter.store(ldsAccess(shape.bytes), lifter.exec(), addressIn(lifter, 0),
                   readStored(lifter, lifter.operand(1), shape));
    });
  }
  for (const unsigned bytes : {4, 8}) {
    addPairs(table, bytes, false);
    addPairs(table, bytes, true);
  }
  table.add("ds_read_addtid_b32 ds_load_addtid_b32", [](Lifter& lifter) {
    lifter.write(lifter.operand(0), lifter.load(ldsAccess(4), lifter.exec(), addressByLane(lifter)));
  });
  table.add("ds_write_addtid_b32 ds_store_addtid_b32", [](Lifter& lifter) {
    lifter.store(ldsAccess(4), lifter.exec(), addressByLane(lifter), lifter.readDwords(lifter.operand(0)));
  });

  for (const LdsAtomic& kind : atomics) {
    for (const std::string& type : split(kind.types, ' ')) {
      const unsigned bytes = type.ends_with("64") ? 8 : 4;
      table.add(fmt::format("ds_{}_rtn_{}", kind.name, type), atomic(kind, bytes, true));
      if (kind.forms != Forms::OnlyReturning)
        table.add(fmt::format("ds_{}_{}", kind.name, type), atomic(kind, bytes, false));
      if (kind.forms == Forms::PlainAndSrc2)
        table.add(fmt::format("ds_{}_src2_{}", kind.name, type), atomicWithinLds(kind.op, bytes));
    }
  }
  table.add("ds_write_src2_b32", atomicWithinLds(Swap, 4));
  table.add("ds_write_src2_b64", atomicWithinLds(Swap, 8));
  table.add("ds_append", countLanes(Add));
  table.add("ds_consume", countLanes(Subtract));
  table.add("ds_atomic_async_barrier_arrive_b64", [](Lifter& lifter) {
    lifter.atomic(ldsAtomic(8, BarrierArrive, ir::Counter::Async), lifter.exec(), addressIn(lifter, 0),
                  lifter.constant<U64>(1));
  });
  table.add("ds_nop", [](Lifter& /*lifter*/) {});
}

} // namespace drywave::lift::memory
