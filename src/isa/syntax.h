#pragma once

#include "isa/instruction.h"
#include "target/target.h"

namespace drywave::isa {

/// Stands in for a literal word while the instruction is printed. No inline constant prints like it, in any width.
constexpr uint32_t literalMarker = 0x5a5b5c5d;

/// Fills in the mnemonic, operands, modifiers and partner of `instruction`, whose size, encoding and words are set.
/// `text` is LLVM's, printed with the last `literalBytes` of the words replaced by markers.
/// False when the text holds something that no valid instruction does.
bool parseSyntax(std::string_view text, unsigned literalBytes, target::Generation generation, Instruction& instruction);

} // namespace drywave::isa
