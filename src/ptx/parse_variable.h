#pragma once

#include "ptx/lexer.h"
#include "ptx/syntax.h"

namespace drywave::ptx {

/// Whether the token names a state space.
bool startsDeclaration(const Token& token);

/// Reads a declaration of one or more variables, from its state space to its semicolon.
std::vector<Variable> parseDeclaration(TokenStream& tokens, Linkage linkage);
/// Reads a list of parameters with its parentheses.
std::vector<Variable> parseParameters(TokenStream& tokens);

} // namespace drywave::ptx
