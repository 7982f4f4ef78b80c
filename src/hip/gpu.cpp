#include "hip/gpu.h"

#include "capture/recorder.h"
#include "device/heap.h"
#include "hip/checking.h"
#include "hip/interrupt.h"
#include "hip/occupancy.h"
#include "hip/probes.h"
#include "hip/profiling.h"
#include "hip/reporting.h"
#include "hostcall/run.h"
#include "support/process.h"
#include "support/text.h"

#include <algorithm>
#include <charconv>
#include <numeric>

namespace drywave::hip {
namespace {

thread_local int currentOrdinal = 0;

struct CooperativeTurns {
  std::array<std::mutex, device::maxDevices> byDevice;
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

/// Those of `slots` that a list such as "2,0" picks. It ends at the first entry that names none.
std::vector<int> pick(const std::vector<int>& slots, const std::optional<std::string>& list) {
  if (!list)
    return slots;
  std::vector<int> picked;
  for (const std::string& entry : split(*list, ',')) {
    size_t index = slots.size();
    if (*std::from_chars(entry.data(), entry.data() + entry.size(), index).ptr != '\0' || index >= slots.size())
      break;
    if (std::ranges::count(picked, slots[index]) == 0)
      picked.push_back(slots[index]);
  }
  return picked;
}

std::vector<int> visibleSlots() {
  std::vector<int> slots(device::deviceCountFromEnvironment());
  std::iota(slots.begin(), slots.end(), 0);
  const std::optional<std::string> forHip = environmentVariable("HIP_VISIBLE_DEVICES");
  const bool picksCard = environmentVariable("DRYWAVE_ENGINE") == "cuda"; // Then it is for NVIDIA's driver.
  return pick(pick(slots, environmentVariable("ROCR_VISIBLE_DEVICES")),
              forHip || picksCard ? forHip : environmentVariable("CUDA_VISIBLE_DEVICES"));
}

} // namespace

void Gpu::validate(const device::Launch& launch) const {
  try {
    device.validate(launch);
  } catch (const device::InvalidLaunch& invalid) {
    throw Refusal{statusOf(invalid.reason()), invalid.what()};
  }
  if (!launch.cooperative)
    return;
  const uint64_t resident = uint64_t{multiprocessors(target())} *
                            residentBlocks(target(), *launch.kernel, launch.block.volume(), launch.dynamicLdsBytes);
  if (launch.workgroups().volume() > resident)
    throw Refusal{Status::CooperativeLaunchTooLarge,
                  fmt::format("cannot launch {} cooperatively: only {} of its {} blocks fit on the device at once",
                              object::demangle(launch.kernel->name), resident, launch.workgroups().volume())};
}

std::shared_ptr<hostcall::Services> Gpu::services() {
  const std::lock_guard lock(mutex_);
  if (!services_)
    services_ = std::make_shared<hostcall::Services>(device.memory());
  return services_;
}

void Gpu::run(const KernelLaunch& kernel) {
  device::Launch launch = kernel.launch;
  launch.services = services();
  std::unique_lock<std::mutex> turn;
  if (launch.cooperative) // As on hardware, which has one grid barrier, cooperative launches take turns.
    turn = std::unique_lock(perProcess<CooperativeTurns>().byDevice[ordinal]);

  reportLaunch();
  noteProbes(launch.module);
  const CheckedLaunch checked(launch);
  const ProfiledLaunch profiled;
  capture::record(device, launch, [&] {
    reportWork(hostcall::runWithServices(device, launch, {.printfBytes = settings.printfBytes, .group = kernel.group}));
  });
  finishInterrupt();
}

void Gpu::reset() {
  {
    const std::lock_guard lock(mutex_);
    services_ = nullptr; // Device malloc's books go with the memory that they list.
  }
  for (const device::Allocation& allocation : device.memory().allocations())
    if (allocation.name == device::heapName)
      device.memory().free(allocation.pointer());
  const DeviceSettings defaults;
  settings.flags = defaults.flags.load();
  settings.stackBytes = defaults.stackBytes.load();
  settings.printfBytes = defaults.printfBytes.load();
  settings.heapBytes = defaults.heapBytes.load();
  active = false;
}

Gpus::Gpus() {
  const device::Options options = device::Options::fromEnvironment();
  for (const int slot : visibleSlots()) {
    device::Device& device = all_.emplace_back(count(), slot, options).device;
    attachTools(device);
    attachProfiler(device);
  }
  if (all_.empty())
    throw invalidInput("every device is hidden by HIP_VISIBLE_DEVICES, ROCR_VISIBLE_DEVICES or CUDA_VISIBLE_DEVICES");
}

Gpu& Gpus::operator[](int ordinal) {
  require(has(ordinal), Status::InvalidDevice);
  return all_[ordinal];
}

Gpu& Gpus::current() { return all_[currentOrdinal]; }
void Gpus::makeCurrent(const Gpu& gpu) { currentOrdinal = gpu.ordinal; }

} // namespace drywave::hip
