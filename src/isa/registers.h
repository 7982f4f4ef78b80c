// Every register of a wave, in one numbering, so that analyses need no cases for the files.
#pragma once

#include "isa/instruction.h"

#include <algorithm>

namespace drywave::isa {

/// The SGPRs start at zero.
enum Register : uint16_t {
  VccLow = 106,
  Ttmp0 = 108,
  M0 = 124,
  Scc,
  ExecLow,
  FlatScratchLow = 128,
  XnackMaskLow = 130,
  Hardware0 = 192, ///< What s_getreg and s_setreg name, by its id.
  Vgpr0 = 256,
  AccVgpr0 = Vgpr0 + 1024,
  RegisterCount = AccVgpr0 + 256,
};

/// Registers that follow one another, or one half of a VGPR.
struct Registers {
  uint16_t first = 0, count = 0;
  Operand::Half half = Operand::Half::Whole;

  /// Empty for constants, null and the like. VCCZ and EXECZ stand for the mask that they test.
  static Registers of(const Operand& operand, unsigned waveSize);
  static Registers mask(Register low, unsigned waveSize) { return {low, static_cast<uint16_t>(waveSize / 32)}; }

  unsigned end() const { return first + count; }
  bool empty() const { return count == 0; }
  bool isVector() const { return first >= Vgpr0; }

  /// What the two have in common.
  Registers operator&(const Registers& other) const {
    const unsigned from = std::max(first, other.first), to = std::min(end(), other.end());
    const bool whole = half == Operand::Half::Whole;
    if (from >= to || !(whole || other.half == Operand::Half::Whole || half == other.half))
      return {};
    return {static_cast<uint16_t>(from), static_cast<uint16_t>(to - from), whole ? other.half : half};
  }
  bool overlaps(const Registers& other) const { return !(*this & other).empty(); }
  bool operator==(const Registers&) const = default;

  /// As assembly names them, as in "v[4:7]".
  std::string str() const;
};

/// The operand of s_getreg and s_setreg, which names some bits of a hardware register.
struct HardwareField {
  static constexpr unsigned mode = 1;

  explicit HardwareField(const Operand& operand)
      : id(operand.value & 63), offset(operand.value >> 6 & 31),
        width(std::min<unsigned>((operand.value >> 11 & 31) + 1, 32 - offset)) {}

  uint32_t mask() const { return static_cast<uint32_t>(((uint64_t{1} << width) - 1) << offset); }

  unsigned id, offset, width;
};

} // namespace drywave::isa
