#pragma once

#include "isa/format.h"

namespace drywave::isa {

/// False for the invalid words that would crash LLVM's disassembler or printer instead of being rejected by them.
bool isSafeToDisassemble(target::Generation generation, const Format& format, const Words& words);

} // namespace drywave::isa
