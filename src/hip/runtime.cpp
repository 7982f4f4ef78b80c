#include "hip/runtime.h"

#include "capture/recorder.h"
#include "hip/interrupt.h"
#include "hip/occupancy.h"
#include "hip/reporting.h"

#include <cstdlib>

namespace drywave::hip {
namespace {

struct CooperativeTurn {
  std::mutex mutex;
};

Status statusOf(device::InvalidLaunch::Reason reason) {
  using enum device::InvalidLaunch::Reason;
  switch (reason) {
  case Block:
  case Grid:
    return Status::InvalidConfiguration;
  case LaunchBounds:
    return Status::LaunchFailure;
  case Scratch:
    return Status::LaunchOutOfResources;
  case WaveSize:
    return Status::InvalidImage;
  default:
    return Status::InvalidValue;
  }
}

void validate(const device::Device& device, const device::Launch& launch) {
  try {
    device.validate(launch);
  } catch (const device::InvalidLaunch& invalid) {
    throw Refusal{statusOf(invalid.reason()), invalid.what()};
  }
  if (!launch.module->code().printfFormats().empty()) {
    reportUnsupported("buffered printf (-mprintf-kind=buffered, or OpenCL's)");
    throw Refusal{Status::NotSupported};
  }
  if (!launch.cooperative)
    return;
  const target::Target& target = *device.target().target;
  const uint64_t resident = uint64_t{multiprocessors(target)} *
                            residentBlocks(target, *launch.kernel, launch.block.volume(), launch.dynamicLdsBytes);
  if (launch.workgroups().volume() > resident)
    throw Refusal{Status::CooperativeLaunchTooLarge,
                  fmt::format("cannot launch {} cooperatively: only {} of its {} blocks fit on the device at once",
                              object::demangle(launch.kernel->name), resident, launch.workgroups().volume())};
}

} // namespace

Runtime::Runtime() : device(device::Options::fromEnvironment()) {
  Registry::get().shareManagedVariablesWith(device.memory());
  watchForInterrupt();
  // This runs before the destructors of the libraries that kernels need, which were loaded earlier.
  on_exit([](int status, void* self) { static_cast<Runtime*>(self)->finish(status); }, this);
}

Runtime& Runtime::get() {
  try {
    static Runtime& runtime = *new Runtime;
    return runtime;
  } catch (const Error& error) {
    throw Refusal{Status::NoDevice, error.what()};
  }
}

/// A program that succeeds must not hide a fault by leaving early. One that has failed need not wait.
void Runtime::finish(int exitStatus) {
  if (exitStatus == 0)
    streams.synchronize();
  else
    streams.abandon(device);
}

void Runtime::wait(const Marker& marker) const {
  marker.wait();
  checkHealth();
}

void Runtime::synchronize() {
  streams.synchronize();
  checkHealth();
}

std::shared_ptr<hostcall::Services> Runtime::services() {
  const std::lock_guard lock(mutex_);
  if (!services_)
    services_ = std::make_shared<hostcall::Services>(device.memory());
  return services_;
}

device::Launch Runtime::prepare(const Function& function) {
  return {.module = function.module,
          .kernel = function.kernel,
          .stackBytes = static_cast<uint32_t>(settings.stackBytes),
          .services = services()};
}

void Runtime::launch(device::Launch launch, const Stream* stream) {
  validate(device, launch);
  if (launch.cooperative)
    launch.services = hostcall::withGridSync(launch, device.memory());
  streams.submit(stream, [this, launch = std::move(launch)] {
    // As on hardware, which has one grid barrier, cooperative launches take turns.
    const auto turn =
        launch.cooperative ? std::unique_lock(perProcess<CooperativeTurn>().mutex) : std::unique_lock<std::mutex>();
    reportLaunch();
    reportWork(capture::run(device, launch));
    finishInterrupt();
  });
}

void Runtime::reset() {
  streams.synchronize();
  Registry::get().unloadAll();
  {
    const std::lock_guard lock(mutex_);
    services_ = nullptr; // Device malloc's books go with the memory that they list.
  }
  device::Memory& memory = device.memory();
  for (const device::Allocation& allocation : memory.allocations())
    if (allocation.kind == device::MemoryKind::Registered)
      memory.unregisterRange(allocation.pointer());
    else if (allocation.kind != device::MemoryKind::Image && allocation.kind != device::MemoryKind::Runtime)
      memory.free(allocation.pointer());
  streams.clearFailure();
}

} // namespace drywave::hip
