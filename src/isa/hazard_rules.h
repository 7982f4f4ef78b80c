// The dependencies that hardware does not see, as data.
//
// Mostly a wave stalls by itself until an operand is ready. Where the logic for that was left out, the code has to keep
// two instructions a number of *wait states* apart, or the second silently meets a stale value. Any instruction is one
// wait state, and `s_nop N` is N + 1 of them. Later generations count vector instructions instead, or ask for a wait
// on a counter of the ALU.
#pragma once

#include "isa/effects.h"

namespace drywave::isa {

/// One of the two instructions of a rule.
struct Party {
  Traits any = 0;            ///< It has one of these,
  Traits none = 0;           ///< none of these,
  Traits all = 0;            ///< all of these,
  std::string_view mnemonic; ///< and its mnemonic starts so.
  Roles roles = 0;           ///< Of the registers that the two share. With none on either side, they need share none.
  Registers among;           ///< Where those lie.

  bool fits(const Instruction& instruction, const Effects& effects) const {
    return effects.is(any) && !effects.is(none) && (effects.traits & all) == all &&
           instruction.mnemonic.starts_with(mnemonic);
  }
};

/// What must also hold between the two.
enum class Relation : uint8_t {
  Any,
  SameRegisters,
  OtherRegisters, ///< They overlap, but are not the same.
  SameMnemonic,
  OtherMnemonic,
  PairReadBefore, ///< Some time earlier, a vector instruction has read the aligned pair of SGPRs.
};

/// What keeps the two apart.
enum class Spacing : uint8_t {
  WaitStates,
  VectorInstructions, ///< v_nop is one.
  RealVectorWork,     ///< v_nop is not.
  TranscendentalDone, ///< Vector instructions, of which a transcendental counts for three; or va_vdst(0).
  ScalarWriteDone,    ///< s_wait_alu sa_sdst(0).
  VectorWriteDone,    ///< s_wait_alu va_sdst(0).
  VccWriteDone,       ///< s_wait_alu va_vcc(0).
};

struct Distance {
  int fixed = 0;
  bool plusPasses = false; ///< Those of the first instruction.
};

struct HazardRule {
  std::string_view name; ///< Several rules may share it.
  uint16_t hardware = 0; ///< Bits that `hazardRulesOf` knows.
  Party first, second;
  Distance distance;
  Relation relation = Relation::Any;
  Spacing spacing = Spacing::WaitStates;
  /// Compilers guard against it, but code that does not has been shipped and is not sure to go wrong.
  bool precaution = false;
};

std::vector<const HazardRule*> hazardRulesOf(const target::Target& target);

} // namespace drywave::isa
