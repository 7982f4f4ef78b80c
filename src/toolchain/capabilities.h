#pragma once

#include "target/target.h"
#include "toolchain/toolchain.h"

#include <vector>

namespace drywave::toolchain {

/// The clang of the installation in that folder. Empty when it has none.
std::string compilerIn(const std::string& root);

/// The clang that was packed with drywave, else that of the LLVM that it was built with. ROCM_PATH has no say.
std::string ownCompiler();

/// Those of drywave's targets that the compiler knows. A compiler without the AMDGPU back end is an error.
std::vector<const target::Target*> compilableTargets(const Toolchain& toolchain);

} // namespace drywave::toolchain
