// The runtime's part in `drywave profile`. Unless DRYWAVE_PROFILE is set, nothing here does anything.
#pragma once

#include "device/device.h"

namespace drywave::hip {

/// Before the device runs anything.
void attachProfiler(device::Device& device);

/// Lasts while a kernel runs. The counts are saved now and then, so a process that is killed loses only the last.
class ProfiledLaunch {
public:
  ProfiledLaunch();
  ProfiledLaunch(const ProfiledLaunch&) = delete;
  ProfiledLaunch& operator=(const ProfiledLaunch&) = delete;
  ~ProfiledLaunch();
};

} // namespace drywave::hip
