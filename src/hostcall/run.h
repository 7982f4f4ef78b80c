#pragma once

#include "device/device.h"
#include "hostcall/printf.h"

namespace drywave::hostcall {

/// Lets the kernel print, allocate and synchronise its grid. What it printed before a fault is kept.
/// A launch that comes with services keeps them, and so shares their heap with earlier ones.
void runWithServices(device::Device& device, device::Launch launch, const Printer& printer = printNow);

} // namespace drywave::hostcall
