#pragma once

#include "toolchain/compile.h"

namespace drywave::toolchain {

/// A folder of device libraries that clang accepts for all of `targets`: the toolchain's own if they are new enough,
/// else a completed copy in the user's cache.
std::string deviceLibrariesFor(const Toolchain& toolchain, std::span<const target::TargetId> targets);

} // namespace drywave::toolchain
