// Facts about PTX that let the lowering choose cheaper code.
#pragma once

#include "ptx/syntax.h"

#include <unordered_set>

namespace drywave::ptx {

/// Whether the instruction makes a generic address of shared or local memory.
bool opensWindow(const Instruction& instruction);

/// The registers of a function that may hold such an address. An access through any other reaches global memory.
std::unordered_set<std::string_view> registersIntoWindows(const Function& function);

/// Whether the instruction flushes f32 denormals.
bool flushesDenormals(const Instruction& instruction);
/// Whether its result could change if the hardware were set to flush them.
bool needsDenormals(const Instruction& instruction);

} // namespace drywave::ptx
