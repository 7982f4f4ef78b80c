// Prints how a check went, to standard output.
#pragma once

#include "provision/pack.h"

namespace drywave::provision {

// A toolchain that was only checked has no `archive`.
void printText(const Packed& result);
void printJson(const Packed& result);

} // namespace drywave::provision
