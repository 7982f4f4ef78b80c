// Single lanes, lane counts, swaps, AccVGPRs and indexed registers.
#include "lift/lanes/lanes.h"
#include "lift/vector/table.h"

namespace drywave::lift::lanes {
namespace {

/// Reading and writing a single lane ignores EXEC.
void readOneLane(Lifter& lifter, U32 lane) {
  lifter.write(lifter.operand(0), readLane(VectorAlu(lifter).sourceDword(0), lane));
}

void writeOneLane(Lifter& lifter) {
  const isa::Operand& destination = lifter.operand(0);
  const Bool isChosen = laneId(lifter.builder()) == (lifter.read(lifter.operand(2)) & (lifter.waveSize() - 1));
  const U32 value = lifter.read(lifter.operand(1));
  const Mask all = Mask::all(lifter.builder());
  if (const std::optional<U32> index = lifter.registerIndex(destination, Lifter::destinationRole))
    lifter.writeIndexed(destination, *index, select(isChosen, value, lifter.readIndexed(destination, *index)), 0, all);
  else
    lifter.write(destination, select(isChosen, value, lifter.read(destination)), all);
}

/// How many bits of `mask`, which stands for the 32 lanes from `First` on, belong to lower lanes.
template <unsigned First>
U32 countLowerLanes(VectorAlu& alu, U32 mask, U32 addend) {
  ir::Builder& builder = alu.lifter().builder();
  const U32 lane = laneId(builder);
  const U32 inLowHalf = alu.lifter().waveSize() == 32 ? lane : min(lane, 32);
  const U32 lower = First == 0 ? inLowHalf : lane - inLowHalf;
  // This is how code asks for its lane number, so keep it plain.
  if (builder.region().isAllOnes(mask.value))
    return lower + addend;
  return popCount(mask & select(lower == 32, ~0U, (1U << lower) - 1)) + addend;
}

void swap(Lifter& lifter) {
  if (lifter.state().indexedRoles != 0)
    throw unsupported("register indexing is not implemented for this instruction");
  lifter.write(lifter.operand(0), lifter.read(lifter.operand(1)));
  lifter.write(lifter.operand(1), lifter.read(lifter.operand(0)));
}

void swapHalves(Lifter& lifter) {
  const isa::Operand &first = lifter.operand(0), &second = lifter.operand(1);
  const auto shiftOf = [](const isa::Operand& operand) { return operand.half == isa::Operand::Half::High ? 16U : 0U; };
  const U32 a = lifter.read(first), b = lifter.read(second);
  const U32 difference = ((a >> shiftOf(first)) ^ (b >> shiftOf(second))) & 0xffff;
  const U32 changed = a ^ (difference << shiftOf(first));
  lifter.write(first, changed);
  lifter.write(second, (first.index == second.index ? changed : b) ^ (difference << shiftOf(second)));
}

// Some of the indexed moves take two indexes from M0.
U32 sourceIndex(Lifter& lifter) { return field(lifter.m0(), 0, 10); }
U32 destinationIndex(Lifter& lifter) { return field(lifter.m0(), 16, 10); }

void moveIndexed(Lifter& lifter, U32 to, U32 from) {
  lifter.writeIndexed(lifter.operand(0), to, lifter.readIndexed(lifter.operand(1), from));
}

} // namespace

void addMoves(Table& table) {
  table.add("v_readlane_b32", [](Lifter& lifter) { readOneLane(lifter, lifter.read(lifter.operand(2))); });
  // With no active lane the count is the wave size, which names lane 0.
  table.add("v_readfirstlane_b32", [](Lifter& lifter) {
    readOneLane(lifter,
                lifter.waveSize() == 64 ? trailingZeros(U64{lifter.exec()}) : trailingZeros(U32{lifter.exec()}));
  });
  table.add("v_writelane_b32", writeOneLane);

  VectorTable vectors(table);
  vectors.vector("v_mbcnt_lo_u32_b32", countLowerLanes<0>);
  vectors.vector("v_mbcnt_hi_u32_b32", countLowerLanes<32>);
  vectors.vector("v_accvgpr_read_b32 v_accvgpr_write_b32 v_accvgpr_mov_b32", [](U32 a) { return a; });

  table.add("v_swap_b32", swap);
  table.add("v_swap_b16", swapHalves);
  table.add("v_movrels_b32", [](Lifter& lifter) {
    lifter.write(lifter.operand(0), lifter.readIndexed(lifter.operand(1), lifter.m0()));
  });
  table.add("v_movreld_b32", [](Lifter& lifter) {
    lifter.writeIndexed(lifter.operand(0), lifter.m0(), lifter.read(lifter.operand(1)));
  });
  table.add("v_movrelsd_b32", [](Lifter& lifter) { moveIndexed(lifter, lifter.m0(), lifter.m0()); });
  table.add("v_movrelsd_2_b32",
            [](Lifter& lifter) { moveIndexed(lifter, destinationIndex(lifter), sourceIndex(lifter)); });
  table.add("v_swaprel_b32", [](Lifter& lifter) {
    moveIndexed(lifter, destinationIndex(lifter), sourceIndex(lifter));
    lifter.writeIndexed(lifter.operand(1), sourceIndex(lifter),
                        lifter.readIndexed(lifter.operand(0), destinationIndex(lifter)));
  });
}

} // namespace drywave::lift::lanes
