// The steps that take PTX.
#pragma once

#include "toolchain/driver.h"

namespace drywave::toolchain {

/// Translates the source and compiles the result. `mode` says how far, and the path of the output is returned.
std::string compilePtx(Driver& driver, const Source& source, const target::TargetId& target, const Arguments& mode);

/// Returns the path of HIP source that does what the PTX does.
std::string translateToHip(Driver& driver, const Source& source);

} // namespace drywave::toolchain
