// The pieces of LLVM's assembly syntax that mean the same in every instruction.
#pragma once

#include "isa/instruction.h"

namespace drywave::isa {

/// Decimal or hexadecimal, with an optional minus sign.
std::optional<int64_t> parseInteger(std::string_view text);

/// `v1`, `s[4:7]`, `v2.h`, `vcc_lo`, `off`, or `v0 /*v256*/`.
std::optional<Operand> parseRegister(std::string_view text);

/// A register or constant with its `-`, `|...|`, `neg(...)` and `sext(...)`. A marker becomes a copy of `literal`.
std::optional<Operand> parseSource(std::string_view text, const std::optional<Operand>& literal);

} // namespace drywave::isa
