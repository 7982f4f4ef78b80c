#include "isa/traits.h"

#include "isa/format.h"
#include "isa/registers.h"
#include "isa/spelling.h"

namespace drywave::isa {
namespace {

using target::Generation;
using target::MatrixUnit;

constexpr Traits when(bool condition, Traits traits) { return condition ? traits : 0; }

Traits scalarTraits(const Instruction& instruction) {
  constexpr uint32_t vskip = 1U << 28;
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic.starts_with("s_setreg")) {
    const HardwareField field(instruction.operands[0]);
    return ScalarAlu | when(field.id == HardwareField::mode && field.mask() == vskip, SetsVskip);
  }
  return ScalarAlu | when(startsWithAny(mnemonic, {"s_sendmsg", "s_ttracedata", "s_movrel"}), EarlyM0);
}

bool returnsOldValue(const Instruction& atomic) {
  if (const Modifier* hint = findModifier(atomic, {"th"}))
    return hint->word.empty() ? (hint->value & 1) != 0 : hint->word.ends_with("RETURN");
  return findModifier(atomic, {"glc", "sc0"}) != nullptr;
}

Traits accessTraits(const Instruction& instruction) {
  const std::string_view mnemonic = instruction.mnemonic;
  if (mnemonic.contains("_lds") || findModifier(instruction, {"lds"}) != nullptr)
    return DirectLds | when(!mnemonic.starts_with("buffer_load"), EarlyM0) | when(mnemonic.contains("store"), Stores);
  if (mnemonic.contains("_atomic"))
    return Atomic | Stores | when(returnsOldValue(instruction), Loads);
  if (mnemonic.contains("_store"))
    return Stores;
  return when(containsAny(mnemonic, {"_load", "image_", "time"}), Loads);
}

Traits vectorMemoryTraits(const Instruction& instruction) {
  const Traits traits = VectorMemory | accessTraits(instruction);
  if ((traits & Stores) == 0 || (traits & DirectLds) != 0 || instruction.encoding == Encoding::Image)
    return traits;
  const bool hasScalarOffset =
      instruction.encoding != Encoding::Flat && !Registers::of(instruction.operands.back(), 64).empty();
  const auto isWide = [](const Operand& operand) { return operand.isVector() && operand.dwords > 2; };
  return traits | when(!hasScalarOffset && std::ranges::any_of(instruction.operands, isWide), WideStore);
}

Traits dataShareTraits(const Instruction& instruction) {
  const std::string_view mnemonic = instruction.mnemonic;
  const Traits traits =
      DataShare | when(mnemonic.contains("addtid") || modifierOr(instruction, "gds", 0) != 0, EarlyM0);
  if (containsAny(mnemonic, {"_read", "_load", "permute", "swizzle"}))
    return traits | Loads;
  if (containsAny(mnemonic, {"_write", "_store_"}))
    return traits | Stores;
  if (containsAny(mnemonic, {"_nop", "_gws_"}))
    return traits;
  return traits | Atomic | Stores | when(containsAny(mnemonic, {"_rtn", "append", "consume", "ordered_count"}), Loads);
}

Traits matrixTraits(std::string_view mnemonic, const target::Target& target) {
  const Traits traits = Matrix | when(mnemonic.contains("_4x4x"), SmallMatrix);
  if (mnemonic.ends_with("f64"))
    return traits | DoubleMatrix;
  return traits | (target.matrixUnit >= MatrixUnit::Cdna3 && mnemonic.ends_with("_f32") ? FloatMatrix : NarrowMatrix);
}

bool shiftsResult(const Instruction& instruction) {
  if (const Modifier* part = findModifier(instruction, {"dst_sel"}))
    return part->word != "DWORD";
  if (instruction.encoding != Encoding::Vop3 || findModifier(instruction, {"op_sel"}) == nullptr)
    return false;
  const bool choosesByte = startsWithAny(instruction.mnemonic, {"v_cvt_sr_fp8", "v_cvt_sr_bf8"});
  return (choosesByte ? Field{13, 2} : Field{14, 1}).read(instruction.words) != 0;
}

Traits vectorTraits(const Instruction& instruction, const target::Target& target) {
  std::string_view name = instruction.mnemonic.substr(2);
  if (name.starts_with("dual_"))
    name.remove_prefix(5);
  if (startsWithAny(name, {"mfma_", "smfmac_", "wmma_", "swmmac_"}))
    return VectorAlu | (name.contains("_ld_scale") ? 0 : matrixTraits(name, target));
  if (name.starts_with("s_"))
    name.remove_prefix(2);

  const bool transcendental = startsWithAny(name, {"exp_", "log_", "rcp_", "rsq_", "sqrt_", "sin_", "cos_", "tanh_"}) &&
                              !(target.generation == Generation::Gfx1250 && name.ends_with("f64"));
  return VectorAlu | when(transcendental, Transcendental) | when(name.starts_with("dot"), Dot) |
         when(findModifier(instruction, {"row_mask", "dpp8"}) != nullptr, Dpp) |
         when(startsWithAny(name, {"readlane", "readfirstlane", "writelane"}), LaneMove) |
         when(shiftsResult(instruction), ShiftedResult) | when(name.starts_with("accvgpr_read"), AccRead) |
         when(name.starts_with("accvgpr_write"), AccWrite);
}

unsigned coexecutionSlots(const Instruction& product) {
  const std::string_view mnemonic = product.mnemonic;
  if (mnemonic.starts_with("v_swmmac"))
    return mnemonic.ends_with("iu8") ? 4 : 2;
  if (mnemonic.ends_with("iu8") || mnemonic.ends_with("f16"))
    return mnemonic.ends_with("iu8") ? 8 : 4;
  constexpr unsigned smallestInput = 8; // Registers, as for 64 columns of fp8 or 128 of fp4.
  return product.operands[1].dwords == smallestInput && product.operands[2].dwords == smallestInput ? 1 : 3;
}

} // namespace

Traits traitsOf(const Instruction& instruction, const target::Target& target) {
  switch (instruction.encoding) {
  case Encoding::Sop1:
  case Encoding::Sop2:
  case Encoding::Sopc:
  case Encoding::Sopk:
  case Encoding::Sopp:
    return scalarTraits(instruction);
  case Encoding::Smem:
    return ScalarMemory | accessTraits(instruction);
  case Encoding::Ds:
    return dataShareTraits(instruction);
  case Encoding::Flat:
  case Encoding::Buffer:
  case Encoding::TypedBuffer:
  case Encoding::Image:
    return vectorMemoryTraits(instruction);
  case Encoding::Export:
    return 0;
  default:
    return vectorTraits(instruction, target) | (instruction.partner ? traitsOf(*instruction.partner, target) : 0);
  }
}

unsigned passesOf(const Instruction& instruction, Traits traits, const target::Target& target) {
  if ((traits & Matrix) == 0 || (target.generation != Generation::Gfx9 && target.generation != Generation::Gfx1250))
    return 0;
  if (target.generation == Generation::Gfx1250)
    return coexecutionSlots(instruction);
  if ((traits & DoubleMatrix) != 0)
    return (traits & SmallMatrix) != 0 ? 4 : target.matrixUnit == MatrixUnit::Cdna4 ? 16 : 8;
  if ((traits & SmallMatrix) != 0)
    return 2;

  const std::string_view mnemonic = instruction.mnemonic;
  const unsigned fullPasses = mnemonic.contains("32x32") ? 16 : 8;
  if (target.matrixUnit < MatrixUnit::Cdna3 || (traits & FloatMatrix) != 0 || mnemonic.contains("b_"))
    return fullPasses;
  // From CDNA 3 on, a single block takes half as long, unless it is the widest product and has an input of 8 bits.
  constexpr int64_t firstSixBitFormat = 2;
  const bool isSlow = mnemonic.ends_with("f8f6f4") && std::min(modifierOr(instruction, "cbsz", 0),
                                                               modifierOr(instruction, "blgp", 0)) < firstSixBitFormat;
  return isSlow ? fullPasses : fullPasses / 2;
}

} // namespace drywave::isa
