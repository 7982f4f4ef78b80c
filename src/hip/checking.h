// The runtime's part in `drywave check`. Unless DRYWAVE_CHECK is set, nothing here does anything.
#pragma once

#include "device/device.h"

namespace drywave::hip {

/// Before the device allocates or runs anything.
void attachTools(device::Device& device);

/// Called on the program's behalf, so that findings can name the lines that made and freed an allocation.
void noteAllocated(const void* start);
void noteFreed(const void* start);

/// Lasts while a kernel runs, and then tells the launcher what was found.
class CheckedLaunch {
public:
  explicit CheckedLaunch(const device::Launch& launch);
  CheckedLaunch(const CheckedLaunch&) = delete;
  CheckedLaunch& operator=(const CheckedLaunch&) = delete;
  ~CheckedLaunch();
};

} // namespace drywave::hip
