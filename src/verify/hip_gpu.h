#pragma once

#include "verify/gpu.h"
#include "verify/hip_library.h"

namespace drywave::verify {

/// The runtime's first device. A kernel that takes longer than `timeoutSeconds` ends this process with SIGALRM.
std::unique_ptr<Gpu> makeHipGpu(const HipLibrary& hip, double timeoutSeconds);

} // namespace drywave::verify
