// Defects of single chips that compilers work around.
#pragma once

#include "target/target.h"

namespace drywave::target {

/// Whether a vector instruction may read a transcendental result before it is there.
bool misforwardsTranscendentals(const Target& target);

} // namespace drywave::target
