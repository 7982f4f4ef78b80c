// What sets apart a toolchain that `drywave toolchain pack` wrote. docs/toolchains.md shows its layout.
#pragma once

#include "toolchain/toolchain.h"

#include <vector>

namespace drywave::toolchain::packed {

constexpr unsigned formatVersion = 1;
constexpr const char* infoFile = "BUILD-INFO.txt";
/// That file's first line, up to the version.
constexpr std::string_view infoHeading = "drywave toolchain, format ";
constexpr const char* sysrootFolder = "sysroot";
/// When it is set, the sysroot is used even where the system has headers of its own.
constexpr const char* sysrootVariable = "DRYWAVE_PACKED_SYSROOT";
/// With this value, nothing is taken from the system that the sysroot lacks.
constexpr const char* onlySysroot = "only";

/// Whether the folder is the root of one. One of a newer format is refused.
bool isRoot(const std::string& folder);

/// What lets the compiler build host code on a system that has no C++ headers and no linker. Nothing on other systems,
/// whose libraries need the system's own headers, and nothing for other toolchains.
std::vector<std::string> hostArguments(const Toolchain& toolchain, bool links);

} // namespace drywave::toolchain::packed
