#pragma once

#include "verify/gate.h"

namespace drywave::verify {

/// A PNG file with three panels: expected, actual, and where they differ. Empty unless the shape is height and width,
/// with or without up to four channels.
Bytes drawDifference(const Gate& gate, const Pair& pair);

} // namespace drywave::verify
