// What a compiler says of itself.
#pragma once

#include "target/target.h"
#include "toolchain/toolchain.h"

#include <vector>

namespace drywave::toolchain {

/// The first line of its --version.
std::string versionOf(const std::string& compiler);

/// Those of drywave's targets that the compiler knows. A compiler without the AMDGPU back end is an error.
std::vector<const target::Target*> compilableTargets(const Toolchain& toolchain);

} // namespace drywave::toolchain
