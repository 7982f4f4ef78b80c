#pragma once

#include "device/device.h"

namespace drywave::hostcall {

/// Lets the kernel print, allocate and synchronise its grid. What it printed before a fault is kept.
void runWithServices(device::Device& device, device::Launch launch);

} // namespace drywave::hostcall
