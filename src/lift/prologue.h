#pragma once

#include "lift/lifter.h"

namespace drywave::lift {

/// Sets the registers that a kernel's descriptor asks for, and returns the state in which its code starts. What depends
/// on the shape of the workgroup comes from inputs when there is no `block`.
State emitPrologue(ir::Builder& builder, const Machine& machine, std::optional<Dim3> block);

/// Where waves enter the kernel.
uint64_t entryOf(const Machine& machine);

} // namespace drywave::lift
