// Permutations of a register's lanes: by the vector ALU, and through the crossbar of LDS, which touches no memory.
#include "lift/lanes/lanes.h"

namespace drywave::lift::lanes {
namespace {

using target::Generation;

U32 source(Lifter& lifter, unsigned operand) { return lifter.read(lifter.operand(operand)); }
U32 lane(Lifter& lifter) { return laneId(lifter.builder()); }

/// Inactive lanes give zero.
U32 fetchActive(Lifter& lifter, U32 value, U32 from) { return shuffle(select(lifter.exec().lane(), value, 0), from); }

/// Unless `fetchesInactive`, a lane that reads an inactive one gets zero if `zeroesInactive`, and is else left alone.
void fetch(Lifter& lifter, const isa::Operand& destination, U32 value, U32 from, Mask lanes, bool fetchesInactive,
           bool zeroesInactive) {
  if (fetchesInactive)
    return lifter.write(destination, shuffle(value, from), lanes);
  if (!zeroesInactive)
    lanes = lanes.where(fetchActive(lifter, lifter.constant(1), from) != 0);
  lifter.write(destination, fetchActive(lifter, value, from), lanes);
}

/// Each lane picks one from its own row of 16, or from the neighbouring row.
Semantics permuteRows(uint32_t rowFlip, U32 (*choice)(Lifter&)) {
  return [=](Lifter& lifter) {
    const U32 from = ((lane(lifter) & ~15U) ^ rowFlip) | (choice(lifter) & 15);
    const int64_t options = lifter.modifier("op_sel", 0);
    fetch(lifter, lifter.operand(0), source(lifter, 1), from, lifter.exec(), (options & 1) != 0, (options & 2) != 0);
  };
}

U32 choiceFromNibbles(Lifter& lifter) {
  return select((lane(lifter) & 8) != 0, source(lifter, 3), source(lifter, 2)) >> (lane(lifter) * 4);
}
U32 choiceFromRegister(Lifter& lifter) { return source(lifter, 2); }

/// The odd runs of `distance` lanes in the first register change places with the even runs in the second.
Semantics swapRuns(uint32_t distance) {
  return [=](Lifter& lifter) {
    const Bool isOdd = (lane(lifter) & distance) != 0;
    const bool fetchesInactive = lifter.flag("fi"), zeroesInactive = lifter.modifier("bound_ctrl").has_value();
    for (const unsigned operand : {0, 1})
      fetch(lifter, lifter.operand(operand), source(lifter, 1 - operand), lane(lifter) ^ distance,
            lifter.exec().where(isOdd ^ (operand == 1)), fetchesInactive, zeroesInactive);
  };
}

/// gfx1250's permutations within groups of lanes. They read inactive lanes too.
Semantics withinGroups(U32 (*from)(U32 lane, U32 amount, U32 width)) {
  return [=](Lifter& lifter) {
    lifter.write(lifter.operand(0),
                 shuffle(source(lifter, 1), from(lane(lifter), source(lifter, 2), source(lifter, 3))));
  };
}

U32 memberOfGroup(U32 lane, U32 member, U32 width) { return (lane & -width) | (member & (width - 1)); }

/// The lane that a byte address names. Before gfx12, the halves of an RDNA wave64 do not reach each other.
U32 addressedLane(Lifter& lifter) {
  const U32 named = (source(lifter, 1) + lifter.modifier("offset", 0)) >> 2;
  const Generation generation = lifter.target().generation;
  const bool inHalves = lifter.waveSize() == 64 && (generation == Generation::Gfx10 || generation == Generation::Gfx11);
  return inHalves ? (lane(lifter) & 32) | (named & 31) : named;
}

/// The pattern's top bits choose among four kinds, each of which stays within 32 lanes.
U32 swizzledLane(U32 lane, uint32_t pattern) {
  const uint32_t kept = pattern & 31, middle = pattern >> 5 & 31;
  if (pattern >= 0xe000) // The bit reversal of an FFT.
    return ((reverseBits(lane) >> 27) >> std::popcount(kept)) | (lane & kept);
  if (pattern >= 0xc000) // A rotation.
    return (lane & kept) | (((pattern & 0x400) != 0 ? lane - middle : lane + middle) & ~kept);
  if (pattern >= 0x8000) // Any choice within four lanes.
    return (lane & ~3U) | ((ir::constant<U32>(*lane.builder, pattern) >> ((lane & 3) * 2)) & 3);
  return ((lane & kept) | middle) ^ (pattern >> 10);
}

} // namespace

void addPermutations(Table& table) {
  table.add("v_permlane16_b32", permuteRows(0, choiceFromNibbles));
  table.add("v_permlanex16_b32", permuteRows(16, choiceFromNibbles));
  table.add("v_permlane16_var_b32", permuteRows(0, choiceFromRegister));
  table.add("v_permlanex16_var_b32", permuteRows(16, choiceFromRegister));
  table.add("v_permlane16_swap_b32", swapRuns(16));
  table.add("v_permlane32_swap_b32", swapRuns(32));
  table.add("v_permlane64_b32", [](Lifter& lifter) {
    if (lifter.waveSize() == 64)
      lifter.write(lifter.operand(0), shuffle(source(lifter, 1), lane(lifter) ^ 32));
  });

  table.add("v_permlane_bcast_b32", withinGroups(memberOfGroup));
  table.add("v_permlane_up_b32", withinGroups([](U32 lane, U32 amount, U32 width) {
              return select((lane & (width - 1)) < amount, lane, lane - amount);
            }));
  table.add("v_permlane_down_b32", withinGroups([](U32 lane, U32 amount, U32 width) {
              return select((~lane & (width - 1)) < amount, lane, lane + amount);
            }));
  // A lane may reach into an earlier group, but not into a later one.
  table.add("v_permlane_xor_b32", withinGroups([](U32 lane, U32 flips, U32 width) {
              return select((lane ^ flips) > (lane | (width - 1)), lane, lane ^ flips);
            }));
  table.add("v_permlane_idx_gen_b32", [](Lifter& lifter) {
    lifter.write(lifter.operand(0), memberOfGroup(lane(lifter), source(lifter, 1), source(lifter, 2)) * 4);
  });

  table.add("ds_bpermute_b32", [](Lifter& lifter) {
    lifter.write(lifter.operand(0), fetchActive(lifter, source(lifter, 2), addressedLane(lifter)));
  });
  table.add("ds_bpermute_fi_b32",
            [](Lifter& lifter) { lifter.write(lifter.operand(0), shuffle(source(lifter, 2), addressedLane(lifter))); });
  table.add("ds_permute_b32", [](Lifter& lifter) {
    lifter.write(lifter.operand(0), scatter(source(lifter, 2), addressedLane(lifter), lifter.exec()));
  });
  table.add("ds_swizzle_b32", [](Lifter& lifter) {
    const U32 from = (lane(lifter) & 32) | (swizzledLane(lane(lifter), lifter.modifier("offset", 0)) & 31);
    lifter.write(lifter.operand(0), fetchActive(lifter, source(lifter, 1), from));
  });
}

} // namespace drywave::lift::lanes
