#pragma once

#include "device/device.h"
#include "hostcall/grid_group.h"
#include "hostcall/printf.h"

namespace drywave::hostcall {

struct RunOptions {
  Printer printer = printNow;
  uint64_t printfBytes = 16 << 20; ///< For a kernel that prints into a buffer.
  GridGroup group;
};

/// Lets the kernel print, allocate and synchronise its grid. What it printed before a fault is kept.
/// A launch that comes with services keeps them, and so shares their heap with earlier ones.
device::Statistics runWithServices(device::Device& device, device::Launch launch, const RunOptions& options = {});

} // namespace drywave::hostcall
