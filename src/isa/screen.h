// What is done to words before LLVM sees them.
#pragma once

#include "isa/format.h"

namespace drywave::isa {

/// False for the invalid words that would crash LLVM's disassembler or printer instead of being rejected by them.
bool isSafeToDisassemble(target::Generation generation, const Format& format, const Words& words);

/// True for words that LLVM decodes although the target's manual has no such instruction.
bool isDecodedByMistake(target::Generation generation, const Words& words);

/// A few instructions have fields that mean nothing. AMD's own assembler and older LLVMs leave them zero, while this
/// LLVM accepts only the values that it writes there itself. This gives them LLVM's values.
void fillUnusedFields(target::Generation generation, const Format& format, Words& words);

} // namespace drywave::isa
