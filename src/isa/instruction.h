// A decoded instruction: what its assembly text says, with the exact values from its encoding.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace drywave::isa {

/// Named sources and destinations that lie outside the register files.
enum class Special : uint8_t {
  Vcc, ///< Two dwords wide, or one for vcc_lo. Exec, FlatScratch and XnackMask follow the same rule.
  VccHi,
  Exec,
  ExecHi,
  FlatScratch,
  FlatScratchHi,
  XnackMask,
  XnackMaskHi,
  M0,
  Null,
  Scc,
  Vccz,
  Execz,
  SharedBase,
  SharedLimit,
  PrivateBase,
  PrivateLimit,
  FlatScratchBaseLo,
  FlatScratchBaseHi,
  LdsDirect,
  PopsExitingWaveId,
};

struct Operand {
  enum class Kind : uint8_t {
    Sgpr,
    Vgpr,
    AccVgpr,
    Ttmp,
    Special,
    InlineInteger, ///< -16 to 64 as a source; `value` is sign-extended.
    InlineFloat,   ///< 0.5, 1.0... as a source; `value` is the double's bits, which the reader narrows to its format.
    Literal,       ///< A 32-bit literal; `value` is the word, not extended.
    Literal64,
    Immediate, ///< A field of the encoding: a branch offset in dwords, hwreg(...), a wait count, an SMEM offset.
    Off,
  };
  /// The half that true16 syntax names, as in v0.h.
  enum class Half : uint8_t { Whole, Low, High };

  Kind kind = Kind::Off;
  Half half = Half::Whole;
  Special special = Special::Null;
  bool neg = false, abs = false, sext = false;
  uint16_t index = 0; ///< The first register.
  uint8_t dwords = 1; ///< How many registers.
  int64_t value = 0;  ///< A 16-bit Immediate is the field itself, zero-extended; an address offset is signed.

  bool isVector() const { return kind == Kind::Vgpr || kind == Kind::AccVgpr; }
};

/// What follows the operands. `glc` has the value 1; `offset:-8` has -8; a list of bits such as `op_sel:[0,1,1]` has
/// element i in bit i; `quad_perm` and `dpp8` have their elements packed by two and three bits; `offset:swizzle(...)`
/// and `format:[...]` have the encoded field. A named value, as in `dst_sel:WORD_1`, is in `word`.
struct Modifier {
  std::string_view name; ///< Interned, as are `word` and mnemonics: the views never dangle.
  int64_t value = 1;
  std::string_view word;
};

/// The layout of an instruction's bits, which its first word gives away.
enum class Encoding : uint8_t {
  Sop1,
  Sop2,
  Sopc,
  Sopk,
  Sopp,
  Smem,
  Vop1,
  Vop2,
  Vopc,
  Vop3,
  Vop3p,
  Vopd,
  Vopd3,
  Ds,
  Flat, ///< Global and scratch too.
  Buffer,
  TypedBuffer,
  Image, ///< gfx1250's tensor instructions too.
  Interpolation,
  Export,
};

/// Room for the longest instruction.
using Words = std::array<uint32_t, 5>;

struct Instruction {
  uint64_t address = 0;
  uint8_t size = 0;
  Encoding encoding = Encoding::Sopp;
  Words words{}; ///< Zero past `size`.
  /// Without the suffixes that only name an encoding (_e32, _e64, _dpp, _sdwa): modifiers tell DPP and SDWA.
  std::string_view mnemonic;
  /// In the order of the text, so an implicit `vcc` is there too. A bracketed list of address registers is spread out.
  std::vector<Operand> operands;
  /// Those that the text shows; the printer leaves out defaults.
  std::vector<Modifier> modifiers;
  /// The other half of a dual-issue pair. Both halves keep their v_dual_ mnemonics.
  std::shared_ptr<const Instruction> partner;
  std::string text;

  uint64_t next() const { return address + size; }
};

} // namespace drywave::isa
