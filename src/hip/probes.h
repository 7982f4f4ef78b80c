// Tells what the probes of instrumented code have found, when the process exits.
#pragma once

#include "device/module.h"

namespace drywave::hip {

/// If the module has probes, this keeps it until then.
void noteProbes(const std::shared_ptr<device::Module>& module);

} // namespace drywave::hip
