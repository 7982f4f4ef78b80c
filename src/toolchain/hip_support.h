// What it takes to compile and link HIP with a toolchain. Those that need the headers throw when it has none.
#pragma once

#include "toolchain/toolchain.h"

#include <vector>

namespace drywave::toolchain {

/// The folder that holds include/hip.
const std::string& hipRootOf(const Toolchain& toolchain);
/// Of the headers, as in "5.2.21153".
std::string hipVersionOf(const Toolchain& toolchain);

/// Makes clang find the headers, and mends them if they are old. `waveSize` is what host code is told.
std::vector<std::string> hipHeaderArguments(const Toolchain& toolchain, unsigned waveSize);

/// The library to link with: a ROCm installation's if there is one, else drywave's for the headers' version.
std::string hipRuntimeOf(const Toolchain& toolchain);

/// drywave's folder that is laid out as ROCm is, with a hipcc that calls the real compiler.
std::string standInFolder();
/// Whether it is that folder, of this drywave or another.
bool isStandIn(const std::string& folder);

} // namespace drywave::toolchain
