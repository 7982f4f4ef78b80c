#pragma once

#include "toolchain/driver.h"

namespace drywave::toolchain {

/// Builds the host object or the program that the request asks for, and returns its path.
std::string buildForHost(Driver& driver, std::span<const Source> sources);

} // namespace drywave::toolchain
