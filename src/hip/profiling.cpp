#include "hip/profiling.h"

#include "profile/profiler.h"
#include "support/file.h"
#include "support/process.h"

#include <unistd.h>

#include <chrono>

namespace drywave::hip {
namespace {

using Clock = std::chrono::steady_clock;

/// It is set while the runtime starts, before any other thread can come here, and is never destroyed.
struct Profiling {
  std::string folder;
  profile::Profiler profiler;
}* profiling = nullptr;

/// The child of a fork makes its own.
class ProcessFile {
public:
  ProcessFile() { profiling->profiler.forgetCounts(); }

  void save(bool onlyIfDue) {
    const std::lock_guard lock(mutex_);
    const Clock::time_point start = Clock::now();
    if (onlyIfDue && start < due_)
      return;
    try {
      writeFile(path_, profiling->profiler.profile().json());
    } catch (const Error& error) {
      fmt::print(stderr, "drywave: {}\n", error.what());
    }
    due_ = start + 20 * (Clock::now() - start);
  }

private:
  // Process ids come round again in a long test suite.
  const std::string path_ =
      fmt::format("{}/{}-{}.json", profiling->folder, getpid(), Clock::now().time_since_epoch().count());
  std::mutex mutex_;
  Clock::time_point due_;
};

[[gnu::destructor]] void finishProfiling() {
  if (profiling != nullptr)
    perProcess<ProcessFile>().save(false);
}

} // namespace

void attachProfiler(device::Device& device) {
  if (const auto folder = environmentVariable(profile::Profiler::variable); folder && profiling == nullptr)
    profiling = new Profiling{*folder};
  if (profiling == nullptr)
    return;
  if (device.observer() != nullptr)
    throw invalidInput("a run cannot be both checked and profiled");
  device.attach(profiling->profiler);
}

ProfiledLaunch::ProfiledLaunch() {
  if (profiling != nullptr)
    perProcess<ProcessFile>();
}

ProfiledLaunch::~ProfiledLaunch() {
  if (profiling != nullptr)
    perProcess<ProcessFile>().save(true);
}

} // namespace drywave::hip
