// The steps that make device code alone. Each returns the path of its output.
#pragma once

#include "toolchain/driver.h"

namespace drywave::toolchain {

/// The arguments that select device code for one target.
Arguments deviceMode(const Source& source, const target::TargetId& target);

std::string buildCodeObject(Driver& driver, std::span<const Source> sources, const target::TargetId& target);
std::string buildAssembly(Driver& driver, std::span<const Source> sources, const target::TargetId& target);
/// With a code object for each of the request's targets.
std::string buildBundle(Driver& driver, std::span<const Source> sources);

} // namespace drywave::toolchain
