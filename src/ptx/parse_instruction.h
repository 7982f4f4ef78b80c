#pragma once

#include "ptx/lexer.h"
#include "ptx/syntax.h"

namespace drywave::ptx {

/// Reads an instruction, from its guard to its semicolon.
Instruction parseInstruction(TokenStream& tokens);

} // namespace drywave::ptx
