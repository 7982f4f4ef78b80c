#pragma once

#include "isa/instruction.h"
#include "target/target.h"

namespace drywave::isa {

/// Stands in for a literal word while the instruction is printed. No inline constant prints like it, in any width.
constexpr uint32_t literalMarker = 0x5a5b5c5d;
constexpr bool isLiteralMarker(int64_t printed) {
  return static_cast<uint16_t>(printed) == static_cast<uint16_t>(literalMarker);
}

/// Fills in the text, mnemonic, operands, modifiers and partner of `instruction`, whose size, encoding and words are
/// set. `text` is LLVM's, printed with markers in place of `literal`.
/// False when the text holds something that no valid instruction does.
bool parseSyntax(std::string text, const std::optional<Operand>& literal, target::Generation generation,
                 Instruction& instruction);

} // namespace drywave::isa
