// Tells the user, on standard error, and the launcher, if there is one, what has happened.
#pragma once

#include "device/launch.h"
#include "hip/status.h"

#include <exception>

namespace drywave::hip {

void reportLaunch();
void reportCheckedLaunch();
/// A record of a `check::Collector`, which has told the user itself.
void reportFinding(const std::string& record);
void reportProbeResults(const std::string& text, const std::string& json);
void reportWork(const device::Statistics& statistics);

/// Each of these speaks once, however often a program repeats itself.
void reportRefusal(const std::string& explanation);
void reportNoCode(const std::string& explanation);
void reportUnsupported(const std::string& what);

/// Reports why queued work has stopped, and returns the error that HIP calls give from then on.
Status reportFailure(const std::exception_ptr& failure);

} // namespace drywave::hip
