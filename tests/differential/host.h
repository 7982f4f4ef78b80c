#pragma once

#include "program.h"
#include "support/bytes.h"

namespace drywave::differential {

/// Runs the program's kernel from a shared library that was compiled for the host, and returns its output.
Bytes runOnHost(const std::string& library, const Program& program, ByteView input);

} // namespace drywave::differential
