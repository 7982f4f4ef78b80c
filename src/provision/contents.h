// What goes into a packed toolchain. docs/toolchains.md shows where each part lands.
#pragma once

#include "provision/staging.h"
#include "toolchain/toolchain.h"

#include <vector>

namespace drywave::provision {

/// clang, lld, the programs that those start, and clang's own headers.
void addCompiler(Staging& staging, const toolchain::Toolchain& toolchain);
/// The HIP headers and the device libraries, as far as the toolchain has them.
void addHipParts(Staging& staging, const toolchain::Toolchain& toolchain);
void addDrywave(Staging& staging);
/// The host's C and C++ headers, and what a program is linked with. Returns false when it cannot tell which those are.
bool addSysroot(Staging& staging, const toolchain::Toolchain& toolchain);

struct Provenance {
  std::vector<std::string> packages;   ///< Those of the system from which files were taken.
  std::vector<std::string> unlicensed; ///< The files and folders for which no licence was found.
};

/// Adds the licences of all that is staged: a package's own, or else those that lie in the one of `roots` above it.
Provenance addLicences(Staging& staging, const std::vector<fs::path>& roots);

} // namespace drywave::provision
