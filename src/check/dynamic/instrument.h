#pragma once

#include "check/dynamic/probes.h"
#include "lift/region.h"

namespace drywave::check {

KernelTraits traitsFor(const target::Target& target, ToolSet tools);

/// Copies a region that has just been lifted, with the probes and shadows that the kernel's tools need.
ir::Region instrument(ir::Region lifted, const lift::Machine& machine, KernelTraits& kernel);

} // namespace drywave::check
