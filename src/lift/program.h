// Lifts a kernel for a GPU, which cannot come back for more code while it runs.
#pragma once

#include "lift/region.h"

#include <optional>

namespace drywave::lift {

/// The kernel and all that it can call, as one region with no exit. Without a `block` it serves workgroups of any
/// shape, through the inputs from ir::Input::LaunchedLanes on.
///
/// As in any region, an instruction that cannot be lifted stops the wave which reaches it. But a jump whose targets
/// cannot be listed, or a MODE that only a run decides, is thrown as unsupported.
ir::Region liftProgram(const object::CodeObject& code, const Machine& machine, std::optional<Dim3> block);

} // namespace drywave::lift
