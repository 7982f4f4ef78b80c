// Loads that transpose small matrices on their way to the registers.
//
// Each lane gives the address of a run of N elements, and N lanes form a square. Element e of the square's lane i is
// element i of the run that its e-th source lane addressed. Instructions differ in which lanes are the sources: e is
// spread over some bits of the lane number, and the number of the square over the others.
//
// So each lane borrows N addresses and loads one element from each. Addresses seldom change in a loop and many loads
// share them, which leaves no traffic between lanes in the loop itself.
#include "ir/elements.h"
#include "lift/memory/access.h"
#include "lift/memory/address.h"
#include "lift/memory/memory.h"

namespace drywave::lift::memory {
namespace {

struct Transposition {
  unsigned elementBits;
  uint32_t sourceBits; ///< The bits of a source lane's number that hold e.

  unsigned elements() const { return 1U << std::popcount(sourceBits); }
};

/// The low bits of `x`, moved to the places of the bits of `mask`.
U32 deposit(U32 x, uint32_t mask) {
  U32 result = x & 0;
  for (unsigned from = 0; mask != 0; ++from, mask &= mask - 1)
    result = result | (field(x, from, 1) << std::countr_zero(mask));
  return result;
}

/// Loads the element that is `offset` bytes past the address of lane `source`.
using Fetch = std::function<U32(U32 source, U32 offset, unsigned bytes)>;

void transpose(Lifter& lifter, Transposition shape, Mask lanes, const Fetch& fetch) {
  const isa::Operand& destination = lifter.operand(0);
  const unsigned count = destination.dwords * 32 / shape.elementBits;
  U32 lane = laneId(lifter.builder()), first = lifter.constant(0);
  // Where a wave64 loads no more than a wave32, its upper lanes take over the second half of the elements.
  if (count < shape.elements()) {
    first = (lane >> 5) * count;
    lane = lane & 31;
  }
  const U32 square = deposit(lane >> std::popcount(shape.sourceBits), ~shape.sourceBits & 63);

  // Six bits can straddle two bytes. The last element does not, and the load must not leave its run.
  const unsigned bytes = shape.elementBits == 6 ? 2 : (shape.elementBits + 7) / 8;
  const U32 bit = (lane & (shape.elements() - 1)) * shape.elementBits;
  const U32 offset = min(bit >> 3, (shape.elements() * shape.elementBits / 8) - bytes);

  Dwords elements;
  for (unsigned element = 0; element < count; ++element) {
    U32 value = fetch(square | deposit(first + element, shape.sourceBits), offset, bytes);
    if (shape.elementBits < 8)
      value = field(value >> (bit - (offset * 8)), 0, shape.elementBits);
    elements.push_back(value);
  }
  lifter.write(destination, ir::packElements(elements, shape.elementBits), lanes);
}

Semantics fromLds(Transposition shape) {
  return [=](Lifter& lifter) {
    const U32 address = lifter.read(lifter.operand(1));
    const bool ignoresExec = lifter.target().generation == target::Generation::Gfx1250;
    const Mask lanes = ignoresExec ? Mask::all(lifter.builder()) : lifter.exec();
    transpose(lifter, shape, lanes, [&](U32 source, U32 offset, unsigned bytes) {
      return lifter.load(ldsAccess(bytes), lanes, shuffle(address, source) + offset + lifter.modifier("offset", 0))[0];
    });
  };
}

Semantics fromGlobal(Transposition shape) {
  return [=](Lifter& lifter) {
    const U64 address{flatAddress(lifter, ir::Space::Global, 1, 2, shape.elements() * shape.elementBits / 8)};
    transpose(lifter, shape, lifter.exec(), [&](U32 source, U32 offset, unsigned bytes) {
      const U64 borrowed = pack(shuffle(low(address), source), shuffle(high(address), source));
      return lifter.load(loadAccess(lifter, ir::Space::Global, bytes), lifter.exec(), borrowed + widen(offset))[0];
    });
  };
}

} // namespace

void addTransposing(Table& table) {
  table.add("ds_read_b64_tr_b16", fromLds({16, 0b1100}));
  table.add("ds_read_b64_tr_b8", fromLds({8, 0b1110}));
  table.add("ds_read_b96_tr_b6", fromLds({6, 0b1111}));
  table.add("ds_read_b64_tr_b4", fromLds({4, 0b1111}));

  constexpr Transposition halves{16, 0b111}, bytes{8, 0b1011}, sixes{6, 0b11011}, nibbles{4, 0b10111};
  table.add("ds_load_tr16_b128", fromLds(halves));
  table.add("ds_load_tr8_b64", fromLds(bytes));
  table.add("ds_load_tr6_b96", fromLds(sixes));
  table.add("ds_load_tr4_b64", fromLds(nibbles));
  table.add("global_load_tr_b128 global_load_tr16_b128", fromGlobal(halves));
  table.add("global_load_tr_b64 global_load_tr8_b64", fromGlobal(bytes));
  table.add("global_load_tr6_b96", fromGlobal(sixes));
  table.add("global_load_tr4_b64", fromGlobal(nibbles));
}

} // namespace drywave::lift::memory
