// Assembly names an instruction's results first and its sources after them. So for each unit this file says how many
// results there are, which of them are read too, and what the text leaves out. tests/isa holds it against the lifter
// for every mnemonic of every generation.
#include "isa/effects.h"

#include "isa/spelling.h"

namespace drywave::isa {
namespace {

using target::Generation;
using Half = Operand::Half;

unsigned scalarResults(const Instruction& instruction) {
  if (instruction.encoding == Encoding::Sopp || instruction.encoding == Encoding::Sopc)
    return 0;
  return startsWithAny(instruction.mnemonic,
                       {"s_setpc", "s_set_", "s_add_pc", "s_rfe", "s_cbranch", "s_cmpk", "s_setreg", "s_wait",
                        "s_barrier", "s_wakeup", "s_sleep", "s_alloc", "s_version"})
             ? 0
             : 1;
}

bool setsScc(std::string_view mnemonic) {
  if (startsWithAny(mnemonic, {"s_cmp", "s_bitcmp", "s_barrier_signal_isfirst", "s_barrier_leave", "s_alloc"}))
    return true;
  return startsWithAny(mnemonic,
                       {"s_add", "s_sub", "s_min", "s_max", "s_abs", "s_and", "s_or", "s_xor", "s_nand", "s_nor",
                        "s_xnor", "s_not", "s_lsh", "s_ashr", "s_bfe", "s_wqm", "s_bcnt", "s_quadmask"}) &&
         !containsAny(mnemonic, {"_f16", "_f32", "_nc_", "_pc_", "subvector"});
}

/// The half of its data register that a load or store of at most 16 bits reaches.
Half halfAccessed(std::string_view mnemonic, bool loads) {
  if (mnemonic.contains("d16_hi"))
    return Half::High;
  if (mnemonic.contains("d16"))
    return mnemonic.contains("_xy") ? Half::Whole : Half::Low;
  return !loads && containsAny(mnemonic, {"_byte", "_short", "_b8", "_b16"}) ? Half::Low : Half::Whole;
}

class Analyser {
public:
  Analyser(const Instruction& instruction, const target::Target& target, unsigned waveSize, Effects& effects)
      : instruction_(instruction), mnemonic_(instruction.mnemonic), target_(target), waveSize_(waveSize),
        effects_(effects) {}

  void run() {
    if (effects_.is(ScalarAlu))
      addScalar();
    else if (effects_.is(VectorAlu))
      addVector();
    else
      addMemory();
  }

private:
  size_t operandCount() const { return instruction_.operands.size(); }
  Registers operand(size_t index) const { return Registers::of(instruction_.operands[index], waveSize_); }
  Registers exec() const { return Registers::mask(ExecLow, waveSize_); }
  static Registers hardware(unsigned id) { return {static_cast<uint16_t>(Hardware0 + id), 1}; }

  void add(Registers registers, Role role) {
    if (!registers.empty())
      effects_.uses.push_back({registers, role});
  }
  void addIf(bool condition, Registers registers, Role role) {
    if (condition)
      add(registers, role);
  }

  Role sourceRole(size_t index) const {
    const Operand& source = instruction_.operands[index];
    const bool isFlag = source.special == Special::Vccz || source.special == Special::Execz;
    return source.kind == Operand::Kind::Special && isFlag ? ZeroFlag : Source;
  }

  void addScalar() {
    const unsigned results = scalarResults(instruction_);
    for (size_t index = results; index < operandCount(); ++index)
      add(operand(index), sourceRole(index));
    if (results != 0) {
      addIf(startsWithAny(mnemonic_, {"s_addk", "s_mulk", "s_fmac", "s_bitset", "s_subvector"}), operand(0),
            Accumulator);
      add(operand(0), startsWithAny(mnemonic_, {"s_cmov", "s_movreld", "s_movrelsd"}) ? Update : Result);
    }
    addIf(startsWithAny(mnemonic_,
                        {"s_addc", "s_subb", "s_add_co_ci", "s_sub_co_ci", "s_cselect", "s_cmov", "s_cbranch_scc"}),
          {Scc, 1}, Unnamed);
    addIf(setsScc(mnemonic_), {Scc, 1}, Result);
    addIf(mnemonic_.starts_with("s_cbranch_vcc"), Registers::mask(VccLow, waveSize_), Unnamed);
    addIf(mnemonic_.starts_with("s_cbranch_exec"), exec(), Unnamed);
    if (containsAny(mnemonic_, {"saveexec", "wrexec", "subvector"})) {
      const Registers changed{ExecLow, static_cast<uint16_t>(mnemonic_.ends_with("b32") ? 1 : 2)};
      add(changed, Unnamed);
      add(changed, Result);
    }
    addScalarState();
  }

  void addScalarState() {
    constexpr unsigned privateState = 4;
    const bool setsIndex = mnemonic_.starts_with("s_set_gpr_idx") && !mnemonic_.ends_with("off");
    addIf(effects_.is(EarlyM0) && !containsAny(mnemonic_, {"_rtn", "_imm"}), {M0, 1}, Unnamed);
    addIf(setsIndex, {M0, 1}, Update);
    if (mnemonic_.starts_with("s_getreg"))
      add(hardware(HardwareField(instruction_.operands[1]).id), Source);
    if (mnemonic_.starts_with("s_setreg"))
      add(hardware(HardwareField(instruction_.operands[0]).id), Update);
    addIf(
        startsWithAny(mnemonic_, {"s_setvskip", "s_round_mode", "s_denorm_mode", "s_set_vgpr_msb", "s_set_gpr_idx_o"}),
        hardware(HardwareField::mode), Update);
    addIf(target_.generation >= Generation::Gfx12 && startsWithAny(mnemonic_, {"s_setprio", "s_sethalt"}),
          hardware(privateState), Update);
  }

  unsigned vectorResults() const {
    if (operandCount() == 0 || mnemonic_.contains("_ld_scale") ||
        (mnemonic_.starts_with("v_cmpx") && target_.generation != Generation::Gfx9))
      return 0;
    return containsAny(mnemonic_, {"_co_", "div_scale", "mad_u64_u32", "mad_i64_i32", "swap"}) ? 2 : 1;
  }

  Role vectorSourceRole(size_t index) const {
    const bool isLast = index + 1 == operandCount();
    if (isLast && containsAny(mnemonic_, {"cndmask", "v_addc", "v_subb", "_co_ci_"}))
      return LaneMask;
    if (index == 2 && effects_.is(LaneMove))
      return LaneSelect;
    // The fourth operand of a sparse product is its index.
    if (index == 3 && effects_.is(Matrix | Dot) && !mnemonic_.contains("mac_"))
      return Accumulator;
    return sourceRole(index);
  }

  /// A packed f32 operation names a pair, but may take both its inputs from one register of it.
  Registers vectorSource(size_t index) const {
    const Registers named = operand(index);
    if (named.count != 2 || !mnemonic_.starts_with("v_pk_") || !mnemonic_.ends_with("32"))
      return named;
    const unsigned low = modifierOr(instruction_, "op_sel", 0) >> (index - 1) & 1;
    const unsigned high = modifierOr(instruction_, "op_sel_hi", 7) >> (index - 1) & 1;
    return low == high || mnemonic_ == "v_pk_mov_b32" ? Registers{static_cast<uint16_t>(named.first + low), 1} : named;
  }

  /// It errs on the side of yes, which keeps a register live for longer than need be.
  bool mayKeepPartOf(Registers result) const {
    if (!result.isVector() || result.half != Half::Whole)
      return false;
    const bool isNarrow = result.count == 1 && !mnemonic_.starts_with("v_pk_") && !mnemonic_.starts_with("v_cvt_f32") &&
                          containsAny(mnemonic_, {"16", "fp8", "bf8", "fp4"});
    return isNarrow || effects_.is(Dpp | LaneMove | ShiftedResult) ||
           containsAny(mnemonic_, {"movreld", "movrelsd", "permlane", "bf16f32"});
  }

  void addVector() {
    const unsigned results = vectorResults();
    for (size_t index = results; index < operandCount(); ++index)
      add(vectorSource(index), vectorSourceRole(index));
    const bool accumulates = containsAny(mnemonic_, {"mac_", "dot2c", "dot4c", "dot8c", "dot2acc", "pkaccum"});
    for (size_t index = 0; index < results; ++index) {
      addIf(accumulates || mnemonic_.contains("swap"), operand(index), accumulates ? Accumulator : Source);
      add(operand(index), mayKeepPartOf(operand(index)) ? Update : Result);
    }
    const bool selectsByVcc = mnemonic_ == "v_dual_cndmask_b32" && instruction_.encoding == Encoding::Vopd;
    addIf(selectsByVcc || mnemonic_.starts_with("v_div_fmas"), Registers::mask(VccLow, waveSize_), LaneMask);
    addIf(containsAny(mnemonic_, {"movrel", "swaprel"}), {M0, 1}, Unnamed);
    addIf(!effects_.is(LaneMove) || mnemonic_.contains("first"), exec(), Unnamed);
    addIf(mnemonic_.starts_with("v_cmpx"), exec(), Result);
  }

  void addMemory() {
    // Flat and LDS instructions put the address before the data, and give an atomic's result an operand of its own.
    const bool startsWithData = instruction_.encoding != Encoding::Flat && !effects_.is(DataShare);
    const bool hasResult = effects_.is(Loads) && operandCount() != 0;
    const size_t data = startsWithData || mnemonic_.contains("addtid") ? 0 : hasResult ? 2 : 1;
    for (size_t index = hasResult && !(startsWithData && effects_.is(Atomic)) ? 1 : 0; index < operandCount();
         ++index) {
      Registers source = operand(index);
      const bool isData = index == data && effects_.is(Stores) && !effects_.is(DirectLds);
      if (isData && source.isVector() && source.count == 1 && !effects_.is(Atomic))
        source.half = halfAccessed(mnemonic_, false);
      add(source, isData ? StoredData : Source);
    }
    if (hasResult)
      addLoaded(startsWithData);

    const bool findsLdsByM0 = effects_.is(EarlyM0 | DirectLds) && !containsAny(mnemonic_, {"async", "tensor"});
    addIf(findsLdsByM0 || containsAny(mnemonic_, {"ds_append", "ds_consume", "_block", "cluster_"}), {M0, 1}, Unnamed);
    addIf(!effects_.is(ScalarMemory) && !mnemonic_.starts_with("tensor"), exec(), Unnamed);
  }

  void addLoaded(bool sharesData) {
    Registers result = operand(0);
    if (sharesData && mnemonic_.contains("cmpswap"))
      result.count /= 2;
    if (result.isVector() && result.count == 1 && !effects_.is(Atomic))
      result.half = halfAccessed(mnemonic_, true);
    const bool packsHalves =
        result.half == Half::Whole && (mnemonic_.contains("d16") || modifierOr(instruction_, "d16", 0) != 0);
    add(result, packsHalves || mnemonic_.contains("_block") ? Update : Result);
  }

  const Instruction& instruction_;
  std::string_view mnemonic_;
  const target::Target& target_;
  unsigned waveSize_;
  Effects& effects_;
};

} // namespace

Effects effectsOf(const Instruction& instruction, const target::Target& target, unsigned waveSize) {
  const Traits traits = traitsOf(instruction, target);
  Effects effects{traits, passesOf(instruction, traits, target)};
  effects.uses.reserve(5);
  Analyser(instruction, target, waveSize, effects).run();
  if (instruction.partner)
    Analyser(*instruction.partner, target, waveSize, effects).run();
  return effects;
}

} // namespace drywave::isa
