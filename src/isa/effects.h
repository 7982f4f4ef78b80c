// What an instruction reads and writes, whether its text names it or not.
//
// MODE counts only where an instruction names or sets it. Where the code does not say which registers are meant, the
// first stands for all: in an indexed access (movrel, or anything under s_set_gpr_idx_on), and in the address of an
// image instruction of GFX9, whose length depends on the image.
#pragma once

#include "isa/registers.h"
#include "isa/traits.h"

namespace drywave::isa {

/// What a register is to an instruction. They are bits, so that rules can name several.
enum Role : uint16_t {
  Source = 1U << 0,
  Accumulator = 1U << 1, ///< The C of a matrix or dot product, or a destination that is read too.
  LaneMask = 1U << 2,    ///< A carry, or the condition of a vector select.
  LaneSelect = 1U << 3,
  ZeroFlag = 1U << 4, ///< VCC or EXEC, named as VCCZ or EXECZ.
  Unnamed = 1U << 5,  ///< Read without being an operand, as EXEC mostly is.
  StoredData = 1U << 6,
  Result = 1U << 7, ///< Written. A vector result leaves the inactive lanes as they were.
  Update = 1U << 8, ///< Written perhaps, or in part, so that the old value stays live.
};

using Roles = uint16_t;
inline constexpr Roles writing = Result | Update, reading = static_cast<Roles>(~writing);

struct Use {
  Registers registers;
  Role role = Source;

  bool writes() const { return (role & writing) != 0; }
};

struct Effects {
  Traits traits = 0;
  unsigned passes = 0;   ///< See `passesOf`.
  std::vector<Use> uses; ///< Of both halves of a dual-issue pair. All reads happen before any write.

  /// Whether it has any of these.
  bool is(Traits any) const { return (traits & any) != 0; }
};

Effects effectsOf(const Instruction& instruction, const target::Target& target, unsigned waveSize);

} // namespace drywave::isa
