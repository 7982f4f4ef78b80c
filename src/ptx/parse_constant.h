#pragma once

#include "ptx/lexer.h"
#include "ptx/syntax.h"

namespace drywave::ptx {

/// Whether the token is a name, other than the one constant that has a name.
bool isIdentifier(const Token& token);

/// Reads and evaluates a constant expression.
Operand parseConstant(TokenStream& tokens);
/// The same for one that must be an integer.
uint64_t parseInteger(TokenStream& tokens);
/// Reads one whole number alone, where an operator that follows would mean something else.
uint64_t parseIntegerLiteral(TokenStream& tokens);

} // namespace drywave::ptx
