#pragma once

#include "isa/control_flow.h"

namespace drywave::isa {

/// Where a jump or call through SGPRs goes, if they are made from s_getpc and constants, alike on every way to it.
std::optional<uint64_t> computedTargetOf(const ControlFlow& flow, uint32_t index);

/// What two SGPRs hold after a step, if they are made in the same way.
std::optional<uint64_t> computedAddressAfter(const ControlFlow& flow, uint32_t index, Registers pair);

} // namespace drywave::isa
