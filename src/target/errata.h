// Defects of single chips that compilers work around.
#pragma once

#include "target/target.h"

namespace drywave::target {

/// Whether a vector instruction may read a transcendental result before it is there.
bool misforwardsTranscendentals(const Target& target);

/// Whether it is one of the later chips of gfx11, which have scalar floats and lack the defects of the first ones.
bool isRdna35(const Target& target);

/// Whether a wave32 kernel has to start with at least sixteen user and system SGPRs.
bool needsSixteenInitialSgprs(const Target& target);

} // namespace drywave::target
