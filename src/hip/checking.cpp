#include "hip/checking.h"

#include "check/suite/suite.h"
#include "hip/reporting.h"

#include <unistd.h>

namespace drywave::hip {
namespace {

/// Both are set while the runtime starts, before any other thread can come here. The suite is never destroyed.
check::Suite* suite = nullptr;
pid_t startingProcess = 0;

void tellLauncher() {
  for (const std::string& record : suite->collector().takeNews())
    reportFinding(record);
}

/// This runs after the program's own destructors, which may free memory. The child of a fork has no leaks of its own.
[[gnu::destructor]] void finishChecking() {
  if (suite == nullptr || getpid() != startingProcess)
    return;
  suite->finish();
  tellLauncher();
}

} // namespace

void attachTools(device::Device& device) {
  if (std::optional<check::Options> options = check::Options::fromEnvironment(); options && suite == nullptr) {
    suite = new check::Suite(std::move(*options), check::printFinding);
    startingProcess = getpid();
  }
  if (suite != nullptr)
    suite->attach(device);
}

void noteAllocated(const void* start) {
  if (suite != nullptr)
    suite->collector().origins().noteMade(start);
}

void noteFreed(const void* start) {
  if (suite != nullptr)
    suite->collector().origins().noteFreed(start);
}

CheckedLaunch::CheckedLaunch(const device::Launch& launch) {
  if (suite != nullptr && suite->beforeLaunch(launch))
    reportCheckedLaunch();
}

CheckedLaunch::~CheckedLaunch() {
  if (suite != nullptr)
    tellLauncher();
}

} // namespace drywave::hip
