// MODE and the other hardware registers, and the switches that change how later instructions are read.
#include "isa/registers.h"
#include "lift/scalar/formula.h"
#include "lift/scalar/scalar.h"

namespace drywave::lift::scalar {
namespace {

using isa::HardwareField;
using target::Generation;

enum class Meaning : uint8_t {
  Mode,
  Status,
  Place,      ///< Where the wave runs: always in the first slot of the first unit, and in no cluster.
  Scheduling, ///< Hints that change no result.
  Apertures,
  ScratchLow,
  ScratchHigh,
  ShortCycles,
  CyclesLow,
  CyclesHigh,
};

Meaning meaningOf(const HardwareField& field, const target::Target& target) {
  using enum Generation;
  using enum Meaning;
  struct Row {
    unsigned id;
    Generation first, last;
    Meaning meaning;
  };
  static constexpr Row rows[] = {
      {1, Gfx9, Gfx1250, Mode},          {2, Gfx9, Gfx1250, Status},       {4, Gfx9, Gfx9, Place},
      {15, Gfx9, Gfx11, Apertures},      {20, Gfx9, Gfx9, Place},          {20, Gfx10, Gfx1250, ScratchLow},
      {21, Gfx10, Gfx1250, ScratchHigh}, {23, Gfx10, Gfx1250, Place},      {24, Gfx10, Gfx1250, Place},
      {26, Gfx12, Gfx1250, Scheduling},  {28, Gfx1250, Gfx1250, Place},    {29, Gfx10, Gfx11, ShortCycles},
      {29, Gfx12, Gfx1250, CyclesLow},   {30, Gfx12, Gfx1250, CyclesHigh},
  };
  for (const Row& row : rows) {
    if (row.id == field.id && target.generation >= row.first && target.generation <= row.last)
      return row.meaning;
  }
  throw unsupported("hardware register {} is not implemented", field.id);
}

/// Real time, scaled to about the product's clock rate.
U64 cycles(Lifter& lifter) {
  return ir::make<U64>(&lifter.builder(), ir::Op::Clock, {}) * ((lifter.target().product.clockMHz + 50) / 100);
}

U32 status(Lifter& lifter) {
  constexpr uint32_t trapsEnabled = 1U << 6, valid = 1U << 16;
  const auto bit = [](Bool condition, unsigned position) { return select<U32>(condition, 1U << position, 0); };
  const U32 common = bit(lifter.exec().empty(), 9) | bit(lifter.vcc().empty(), 10) | trapsEnabled | valid;
  if (lifter.target().generation < Generation::Gfx12)
    return common | bit(lifter.scc(), 0);
  return common | (lifter.waveSize() == 64 ? 1U << 29 : 0);
}

// Two parts of State show in MODE: whether GFX9 indexing is on, and gfx1250's VGPR banks with the destination's first.
constexpr uint32_t indexingOn = 1U << 27, bankBits = 0xffU << 12;

uint32_t visibleMode(const State& state) {
  return state.mode | (uint32_t{std::rotl(static_cast<uint8_t>(state.vgprBanks), 2)} << 12);
}

U32 readRegister(Lifter& lifter, Meaning meaning) {
  switch (meaning) {
  case Meaning::Mode:
    return lifter.constant(visibleMode(lifter.state()));
  case Meaning::Status:
    return status(lifter);
  case Meaning::Place:
  case Meaning::Scheduling:
    break;
  case Meaning::Apertures:
    return lifter.constant((ir::ldsAperture >> 32) | (ir::scratchAperture >> 48));
  case Meaning::ScratchLow:
    return low(ir::input(lifter.builder(), ir::Input::ScratchAddress));
  case Meaning::ScratchHigh:
    return high(ir::input(lifter.builder(), ir::Input::ScratchAddress));
  case Meaning::ShortCycles:
    return field(low(cycles(lifter)), 0, 20);
  case Meaning::CyclesLow:
    return low(cycles(lifter));
  case Meaning::CyclesHigh:
    return high(cycles(lifter));
  }
  return lifter.constant(0);
}

/// Replaces the bits of `mask` in MODE.
void changeMode(Lifter& lifter, uint32_t mask, U32 bits) {
  const bool hasBanks = lifter.target().generation == Generation::Gfx1250;
  State state = lifter.state();
  const U32 mode = (bits & mask) | (visibleMode(state) & ~mask);
  const ir::Node node = lifter.builder()[mode.value];
  if (node.op != ir::Op::Constant) {
    if (hasBanks)
      lifter.stopIf(((mode ^ visibleMode(state)) & bankBits) != 0, unsupported("VGPR banks must be constants"));
    return lifter.setMode(hasBanks ? mode & ~bankBits : mode);
  }
  state.mode = static_cast<uint32_t>(node.immediate);
  if (hasBanks) {
    state.vgprBanks = std::rotr(static_cast<uint8_t>(state.mode >> 12), 2);
    state.mode &= ~bankBits;
  }
  lifter.setState(state);
}

Semantics setModeField(unsigned offset) {
  return [=](Lifter& lifter) { changeMode(lifter, 15U << offset, lifter.constant(lifter.operand(0).value << offset)); };
}

void getRegister(Lifter& lifter) {
  const HardwareField named(lifter.operand(1));
  const U32 whole = readRegister(lifter, meaningOf(named, lifter.target()));
  lifter.write(lifter.operand(0), field(whole, named.offset, named.width));
}

void setRegister(Lifter& lifter, U32 value) {
  const HardwareField named(lifter.operand(0));
  const Meaning meaning = meaningOf(named, lifter.target());
  if (meaning == Meaning::Mode)
    return changeMode(lifter, named.mask(), value << named.offset);
  // Only gfx10 lets a kernel say where its scratch is. Writes to the other registers are ignored.
  if (lifter.target().generation == Generation::Gfx10 &&
      (meaning == Meaning::ScratchLow || meaning == Meaning::ScratchHigh))
    lifter.stopIf((((value << named.offset) ^ readRegister(lifter, meaning)) & named.mask()) != 0,
                  unsupported("scratch cannot be moved"));
}

void setRegisterToConstant(Lifter& lifter) {
  const U32 value = read<U32>(lifter, 1);
  setRegister(lifter, value);
  // Whichever field of MODE it names, gfx1250 also takes the banks from the constant.
  const Meaning meaning = meaningOf(HardwareField(lifter.operand(0)), lifter.target());
  if (meaning == Meaning::Mode && lifter.target().generation == Generation::Gfx1250)
    changeMode(lifter, bankBits, value);
}

/// GFX9 keeps the index in bits 0 to 7 of M0, and the roles that it applies to in bits 12 to 15.
void setIndexing(Lifter& lifter, std::optional<U32> index, std::optional<uint16_t> roles) {
  U32 m0 = lifter.m0();
  if (index)
    m0 = (m0 & ~0xffU) | (*index & 0xff);
  if (roles) {
    m0 = (m0 & ~0xf000U) | (*roles << 12);
    State state = lifter.state();
    state.indexedRoles = (state.mode & indexingOn) != 0 ? *roles : 0;
    lifter.setState(state);
  }
  lifter.write(Lifter::special(isa::Special::M0), m0);
}

void switchIndexing(Lifter& lifter, bool on) {
  changeMode(lifter, indexingOn, lifter.constant(on ? indexingOn : 0));
  State state = lifter.state();
  state.indexedRoles = 0;
  lifter.setState(state);
}

} // namespace

void addWaveState(Table& table) {
  table.add("s_getreg_b32", getRegister);
  table.add("s_setreg_b32", [](Lifter& lifter) { setRegister(lifter, read<U32>(lifter, 1)); });
  table.add("s_setreg_imm32_b32", setRegisterToConstant);
  table.add("s_round_mode", setModeField(0));
  table.add("s_denorm_mode", setModeField(4));
  table.add("s_setvskip", [](Lifter& lifter) {
    const U32 bits = read<U32>(lifter, 0);
    changeMode(lifter, State::skipsVectors, ((bits >> read<U32>(lifter, 1)) & 1) * State::skipsVectors);
  });
  table.add("s_memtime s_get_shader_cycles_u64",
            [](Lifter& lifter) { lifter.write(lifter.operand(0), cycles(lifter)); });

  table.add("s_set_gpr_idx_on", [](Lifter& lifter) {
    switchIndexing(lifter, true);
    setIndexing(lifter, read<U32>(lifter, 0), lifter.operand(1).value & 15);
  });
  table.add("s_set_gpr_idx_off", [](Lifter& lifter) { switchIndexing(lifter, false); });
  table.add("s_set_gpr_idx_idx", [](Lifter& lifter) { setIndexing(lifter, read<U32>(lifter, 0), {}); });
  table.add("s_set_gpr_idx_mode", [](Lifter& lifter) { setIndexing(lifter, {}, lifter.operand(0).value & 15); });
  table.add("s_set_vgpr_msb", [](Lifter& lifter) {
    State state = lifter.state();
    state.vgprBanks = lifter.operand(0).value & 0xff;
    lifter.setState(state);
  });
}

} // namespace drywave::lift::scalar
