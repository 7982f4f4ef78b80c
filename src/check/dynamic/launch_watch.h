#pragma once

#include "check/dynamic/probes.h"
#include "check/dynamic/reporter.h"

namespace drywave::check {

/// Hands what a launch's probes see to the kernel's tools. `launches` counts the results that are alive.
std::unique_ptr<device::LaunchObserver> watchLaunch(const Reporter& reporter, const KernelTraits& kernel,
                                                    std::atomic<unsigned>& launches);

} // namespace drywave::check
