#pragma once

#include "support/bytes.h"
#include "target/target.h"

#include <string_view>

namespace drywave::isa {

/// Assembles lines in LLVM's syntax, which may use labels, and returns the bytes of their text section. Targets with
/// true16 take its syntax (`v0.l`). A mistake, or a symbol left undefined, is invalid input that names its line.
Bytes assemble(std::string_view text, const target::Target& target, unsigned waveSize);

} // namespace drywave::isa
