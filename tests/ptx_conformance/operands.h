// Reads the operands in a form's text.
//
//     $a             a register of the instruction's last type; a name in d is a result, and one in t a temporary
//     $b:u32/count   of another type, and with a range of values
//     $a*4:f16x2     the vector {$a0, $a1, $a2, $a3}
//     $m:u32[256]    the global address of a buffer
//     $i:2d/unorm8x4/linear/wrap    the handle of a texture or surface
#pragma once

#include "ptx_conformance/form.h"

namespace drywave::conformance {

/// Adds the operands that `text` is the first to mention, and returns it with their registers in their places.
std::string readOperands(std::string_view text, size_t threads, std::vector<Operand>& operands);

/// From "4" or "4x2x3".
Dim3 readSize(std::string_view text);

} // namespace drywave::conformance
