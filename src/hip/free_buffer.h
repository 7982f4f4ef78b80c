#pragma once

#include "hip/allocations.h"

namespace drywave::hip {

/// Frees a buffer that was found earlier, unless a reset of its device has, after which the address may be another's.
inline void freeIfStillThere(Allocations& allocations, const Buffer& buffer) {
  const std::optional<Buffer> present = allocations.find(buffer.pointer());
  if (present && present->serial == buffer.serial)
    allocations.free(buffer.pointer());
}

} // namespace drywave::hip
