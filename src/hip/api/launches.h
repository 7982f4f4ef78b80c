#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

struct LaunchShape {
  Dim3 grid, block;
  size_t sharedBytes = 0;
  bool cooperative = false, gridInWorkItems = false;
};

/// A launch of `entry`, a kernel's host address or a function's handle, that hardware would accept. Its arguments are
/// copied: through a pointer to each, or from the one buffer that the keys and values in `extra` give.
KernelLaunch checkedLaunch(Runtime& runtime, Gpu& gpu, const void* entry, const LaunchShape& shape,
                           void* const* arguments, void* const* extra = nullptr);

} // namespace drywave::hip
