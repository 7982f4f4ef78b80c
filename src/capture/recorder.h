#pragma once

#include "device/device.h"

namespace drywave::capture {

/// `device.run(launch)`, and a capture of it if the launcher of this process has asked for one. A launch that faults
/// is recorded without results.
device::Statistics run(device::Device& device, const device::Launch& launch);

} // namespace drywave::capture
