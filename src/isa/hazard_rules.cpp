// The numbers are those of the manuals of CDNA 4, CDNA 5, RDNA 3 and RDNA 4, and for the other generations those that
// LLVM keeps. Where the two differ, the smaller stands, so that neither's code is blamed.
#include "isa/hazard_rules.h"

#include "target/errata.h"

namespace drywave::isa {
namespace {

enum Hardware : uint16_t {
  Cdna1 = 1U << 0,
  Cdna2 = 1U << 1,
  Cdna3 = 1U << 2,
  Cdna4 = 1U << 3,
  Rdna3 = 1U << 4,
  Rdna4 = 1U << 5,
  Cdna5 = 1U << 6,
  MisforwardsTranscendentals = 1U << 7,

  Cdna3And4 = Cdna3 | Cdna4,
  Cdna2To4 = Cdna2 | Cdna3And4,
  Gfx9 = Cdna1 | Cdna2To4,
};

uint16_t hardwareOf(const target::Target& target) {
  // By MatrixUnit. RDNA 2, which has none, has no hazards either.
  constexpr std::array<uint16_t, 8> families{0, Cdna1, Cdna2, Cdna3, Cdna4, Rdna3, Rdna4, Cdna5};
  return families.at(static_cast<size_t>(target.matrixUnit)) |
         (target::misforwardsTranscendentals(target) ? MisforwardsTranscendentals : 0);
}

constexpr Registers sgprs{0, VccLow}, vcc{VccLow, 2}, sgprsAndVcc{0, Ttmp0}, m0{M0, 1}, exec{ExecLow, 2},
    scalars{0, Hardware0}, hardwareRegisters{Hardware0, 64}, mode{Hardware0 + HardwareField::mode, 1},
    vgprs{Vgpr0, AccVgpr0 - Vgpr0}, vectors{Vgpr0, RegisterCount - Vgpr0};

/// A party in the making, so that a rule reads as a sentence.
struct Who : Party {
  constexpr Who(Traits traits, std::string_view start = {}) : Party{.any = traits, .mnemonic = start} {}

  constexpr Who but(Traits traits) const {
    Who who = *this;
    who.none |= traits;
    return who;
  }
  constexpr Who with(Traits traits) const {
    Who who = *this;
    who.all |= traits;
    return who;
  }
  constexpr Party uses(Roles how, Registers which = vectors) const { return {any, none, all, mnemonic, how, which}; }
  constexpr Party writes(Registers which = vectors) const { return uses(writing, which); }
  constexpr Party reads(Registers which = vectors) const { return uses(reading, which); }
  constexpr Party touches(Registers which = vectors) const { return uses(reading | writing, which); }
};

constexpr Who salu{ScalarAlu}, valu{VectorAlu},
    plainValu = valu.but(Matrix), memory{VectorMemory | DataShare}, dot{Dot}, transcendental{Transcendental},
    accRead{AccRead}, accWrite{AccWrite}, matrix{Matrix}, narrow{NarrowMatrix}, smallNarrow = narrow.with(SmallMatrix),
    largeNarrow = narrow.but(SmallMatrix), floats{FloatMatrix}, doubles{DoubleMatrix},
    smallDoubles = doubles.with(SmallMatrix), largeDoubles = doubles.but(SmallMatrix), wide{FloatMatrix | DoubleMatrix},
    setreg{ScalarAlu, "s_setreg"}, getreg{ScalarAlu, "s_getreg"}, permlane{VectorAlu, "v_permlane"},
    cmpx{VectorAlu, "v_cmpx"};

/// Any instruction that takes a product's result other than as the next one's accumulator.
constexpr Party takesFactor = matrix.uses(Source), valuTouches = plainValu.touches(), memoryReads = memory.reads();

constexpr Distance passesPlus(int states) { return {states, true}; }

using enum Relation;
using enum Spacing;

// clang-format off
constexpr std::array rules = std::to_array<HazardRule>({
  // The scalar and vector units of GFX9.
  {"hardware-register", Gfx9,      setreg.writes(hardwareRegisters), getreg.reads(hardwareRegisters), {2}},
  {"hardware-register", Gfx9,      setreg.writes(hardwareRegisters), setreg.writes(hardwareRegisters), {2}},
  {"hardware-register", Gfx9,      Who(ScalarAlu, "s_setvskip").writes(mode), getreg.reads(mode), {2}},
  {"hardware-register", Gfx9,      Who(SetsVskip), Who(VectorAlu | VectorMemory | DataShare), {2}},
  {"m0",                Gfx9,      salu.writes(m0), Who(EarlyM0).uses(Unnamed, m0), {1}},
  {"zero-flag",         Gfx9,      valu.writes(scalars), valu.uses(ZeroFlag, scalars), {5}},
  {"lane-select",       Gfx9,      valu.writes(scalars), valu.uses(LaneSelect, scalars), {4}},
  {"division",          Gfx9,      valu.writes(vcc), Who(VectorAlu, "v_div_fmas").uses(LaneMask, vcc), {4}},
  {"memory-sgpr",       Gfx9,      valu.writes(scalars), Who(VectorMemory).uses(Source, scalars), {5}},
  {"store-data",        Cdna1 | Cdna2, Who(WideStore).uses(StoredData), valu.writes(), {1}},
  {"store-data",        Cdna3And4, Who(WideStore).uses(StoredData), valu.writes(), {2}},
  {"dpp",               Gfx9,      valu.writes(), Who(Dpp).uses(Source), {2}},
  {"exec",              Gfx9,      valu.writes(exec), Who(Dpp), {5}},
  {"exec",              Cdna3And4, valu.writes(exec), Who(LaneMove), {4}},
  {"exec",              Cdna4,     valu.writes(exec), permlane, {4}},
  {"valu-sgpr",         Cdna3And4, valu.writes(scalars), valu.uses(Source, scalars), {2}},
  {"lane-read",         Cdna3And4, valu.writes(), Who(LaneMove).uses(Source), {1}},
  {"lane-read",         Cdna4,     valu.writes(), permlane.reads(), {2}},
  {"shifted-result",    Cdna3And4, Who(ShiftedResult).writes(), valu.reads(), {1}},
  {"transcendental",    Cdna3And4, transcendental.writes(), valu.but(Transcendental).reads(), {1}},
  {"dot-result",        Cdna2To4,  dot.writes(), dot.uses(Source), {3}, SameMnemonic},
  {"dot-result",        Cdna2To4,  dot.writes(), valuTouches, {3}, OtherMnemonic},
  {"dot-result",        Cdna2To4,  dot.writes(), memoryReads, {3}},

  // The matrix unit of CDNA 1, whose results only the AccVGPRs take.
  {"exec",              Cdna1, valu.writes(exec), Who(Matrix | AccWrite), {4}},
  {"matrix-input",      Cdna1, valu.writes(vgprs), Who(Matrix | AccWrite).reads(), {2}},
  {"matrix-input",      Cdna1, accWrite.writes(), matrix.uses(Accumulator), {1}},
  {"matrix-input",      Cdna1, accWrite.writes(), takesFactor, {3}},
  {"acc-vgpr",          Cdna1, accWrite.writes(), accRead.reads(), {3}},
  {"acc-vgpr",          Cdna1, accRead.writes(), memoryReads, {2}},
  {"matrix-result",     Cdna1, matrix.writes(), takesFactor, {4}},
  {"matrix-result",     Cdna1, matrix.writes(), matrix.uses(Accumulator), {2}, OtherRegisters},
  {"matrix-result",     Cdna1, matrix.writes(), accRead.reads(), passesPlus(2)},
  {"matrix-result",     Cdna1, matrix.writes(), accWrite.writes(), passesPlus(-1)},
  {"matrix-overwrite",  Cdna1, matrix.uses(Accumulator), accWrite.writes(), passesPlus(-3)},

  // Those of CDNA 2 to 4: what goes in,
  {"exec",              Cdna2To4,  plainValu.writes(exec), matrix, {4}},
  {"matrix-input",      Cdna2To4,  plainValu.but(Dot).writes(), matrix.reads(), {2}},
  {"matrix-overwrite",  Cdna2To4,  narrow.uses(Accumulator), plainValu.writes(), passesPlus(-1)},
  // results that are the next product's accumulator,
  {"matrix-result",     Cdna2To4,  smallDoubles.writes(), smallDoubles.uses(Accumulator), {4}, SameRegisters},
  {"matrix-result",     Cdna3And4, Who(SmallMatrix).but(DoubleMatrix).writes(), matrix.uses(Accumulator), {2}, SameRegisters},
  {"matrix-result",     Cdna2,     narrow.writes(), narrow.uses(Accumulator), passesPlus(0), OtherRegisters},
  {"matrix-result",     Cdna2,     narrow.writes(), doubles.uses(Accumulator), passesPlus(1), OtherRegisters},
  {"matrix-result",     Cdna3,     narrow.writes(), matrix.uses(Accumulator), passesPlus(1), OtherRegisters},
  {"matrix-result",     Cdna4,     narrow.writes(), narrow.uses(Accumulator), passesPlus(2), OtherRegisters},
  {"matrix-result",     Cdna4,     smallNarrow.writes(), wide.uses(Accumulator), passesPlus(1), OtherRegisters},
  {"matrix-result",     Cdna4,     largeNarrow.writes(), wide.uses(Accumulator), passesPlus(2), OtherRegisters},
  {"matrix-result",     Cdna3And4, floats.writes(), wide.uses(Accumulator), passesPlus(0), OtherRegisters},
  {"matrix-result",     Cdna2To4,  smallDoubles.writes(), wide.uses(Accumulator), passesPlus(0), OtherRegisters},
  {"matrix-result",     Cdna2To4,  largeDoubles.writes(), wide.uses(Accumulator), passesPlus(1), OtherRegisters},
  // and results that go anywhere else.
  {"matrix-result",     Cdna2 | Cdna3, narrow.writes(), takesFactor, passesPlus(3)},
  {"matrix-result",     Cdna2 | Cdna3, narrow.writes(), valuTouches, passesPlus(3)},
  {"matrix-result",     Cdna2 | Cdna3, narrow.writes(), memoryReads, passesPlus(3)},
  {"matrix-result",     Cdna4,     smallNarrow.writes(), takesFactor, passesPlus(3)},
  {"matrix-result",     Cdna4,     smallNarrow.writes(), valuTouches, passesPlus(3)},
  {"matrix-result",     Cdna4,     smallNarrow.writes(), memoryReads, passesPlus(3)},
  {"matrix-result",     Cdna4,     largeNarrow.writes(), takesFactor, passesPlus(4)},
  {"matrix-result",     Cdna4,     largeNarrow.writes(), valuTouches, passesPlus(4)},
  {"matrix-result",     Cdna4,     largeNarrow.writes(), memoryReads, passesPlus(4)},
  {"matrix-result",     Cdna3And4, floats.writes(), takesFactor, passesPlus(2)},
  {"matrix-result",     Cdna3And4, floats.writes(), valuTouches, passesPlus(2)},
  {"matrix-result",     Cdna3And4, floats.writes(), memoryReads, passesPlus(2)},
  {"matrix-result",     Cdna2To4,  smallDoubles.writes(), takesFactor, {6}},
  {"matrix-result",     Cdna2To4,  smallDoubles.writes(), valuTouches, {6}},
  {"matrix-result",     Cdna2To4,  smallDoubles.writes(), memoryReads, {9}},
  {"matrix-result",     Cdna2To4,  largeDoubles.writes(), takesFactor, passesPlus(3)},
  {"matrix-result",     Cdna2To4,  largeDoubles.writes(), plainValu.reads(), passesPlus(3)},
  {"matrix-result",     Cdna2To4,  largeDoubles.writes(), plainValu.writes(), {11}},
  {"matrix-result",     Cdna2To4,  largeDoubles.writes(), memoryReads, {18}},

  // RDNA 3 and 4.
  {"exec",              Rdna3 | Rdna4, cmpx, permlane, {1}, Any, RealVectorWork},
  {"matrix-result",     Rdna3 | Rdna4 | Cdna5, matrix.writes(), takesFactor, {1}, Any, VectorInstructions},
  {"hardware-register", Rdna4 | Cdna5, Who(ScalarAlu, "s_setprio").writes(hardwareRegisters), getreg.reads(hardwareRegisters), {1}},
  {"transcendental",    MisforwardsTranscendentals, transcendental.writes(), valu.reads(), {6}, Any, TranscendentalDone, true},
  {"sgpr-forwarding",   Rdna4, salu.writes(sgprsAndVcc), Who(ScalarAlu | VectorAlu).reads(sgprsAndVcc), {1}, PairReadBefore, ScalarWriteDone, true},
  {"sgpr-forwarding",   Rdna4, valu.writes(sgprs), valu.reads(sgprs), {1}, PairReadBefore, VectorWriteDone, true},
  {"sgpr-forwarding",   Rdna4, valu.writes(vcc), valu.reads(vcc), {1}, PairReadBefore, VccWriteDone, true},

  // gfx1250, where other vector instructions run beside the long ones.
  {"hardware-register", Cdna5, setreg.writes(mode), Who(ScalarAlu, "s_set_vgpr_msb"), {1}},
  {"transcendental",    Cdna5, transcendental.writes(), valu.but(Transcendental).reads(), {1}, Any, VectorInstructions},
  {"transcendental",    Cdna5, transcendental.reads(), valu.but(Transcendental).writes(), {1}, Any, VectorInstructions},
  {"matrix-result",     Cdna5, narrow.writes(), narrow.uses(Source), passesPlus(1), Any, VectorInstructions},
  {"matrix-result",     Cdna5, narrow.writes(), valuTouches, passesPlus(0), Any, VectorInstructions},
  {"matrix-overwrite",  Cdna5, narrow.uses(Source), plainValu.writes(), passesPlus(0), Any, VectorInstructions},
});
// clang-format on

} // namespace

std::vector<const HazardRule*> hazardRulesOf(const target::Target& target) {
  std::vector<const HazardRule*> chosen;
  const uint16_t hardware = hardwareOf(target);
  for (const HazardRule& rule : rules)
    if ((rule.hardware & hardware) != 0)
      chosen.push_back(&rule);
  return chosen;
}

} // namespace drywave::isa
