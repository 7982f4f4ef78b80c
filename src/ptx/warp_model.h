#pragma once

#include "ptx/translate.h"

namespace drywave::ptx {

/// Makes what the program's threads do together hold on AMD's waves, and refuses what cannot.
void applyWarpModel(Program& program, const Options& options);

} // namespace drywave::ptx
