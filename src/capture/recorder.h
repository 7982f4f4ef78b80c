#pragma once

#include "device/device.h"

#include <functional>

namespace drywave::capture {

/// Calls `run`, which runs the launch, and captures that if the launcher of this process has asked for it. A launch
/// that faults is recorded without results.
void record(device::Device& device, const device::Launch& launch, const std::function<void()>& run);

} // namespace drywave::capture
