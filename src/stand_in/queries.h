// What build systems ask ROCm's small programs.
#pragma once

#include "target/target.h"
#include "toolchain/toolchain.h"

#include <vector>

namespace drywave::stand_in {

/// The GPU that this machine seems to have: $DRYWAVE_ARCH, else the one that `drywave run` emulates by default.
target::TargetId emulatedTarget();

/// The folder that holds hip/. Having none is invalid input.
std::string includeFolder(const toolchain::Toolchain& toolchain);

/// What `hipconfig` prints for these options.
std::string hipconfig(const toolchain::Toolchain& toolchain, const std::vector<std::string>& options);

} // namespace drywave::stand_in
