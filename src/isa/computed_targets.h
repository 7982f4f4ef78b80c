#pragma once

#include "isa/control_flow.h"

namespace drywave::isa {

/// Where a jump or call through SGPRs goes, if they are made from s_getpc and constants, alike on every way to it.
std::optional<uint64_t> computedTargetOf(const ControlFlow& flow, uint32_t index);

} // namespace drywave::isa
