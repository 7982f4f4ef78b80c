#pragma once

#include "hip/operation.h"
#include "hostcall/services.h"

#include <deque>

namespace drywave::hip {

/// What a program may set for a device.
struct DeviceSettings {
  std::atomic<unsigned> flags = 0;
  std::atomic<size_t> stackBytes = device::Launch().stackBytes, printfBytes = 4 << 20, heapBytes = 8 << 20;
};

/// One device as HIP sees it. Its address is also the handle of its one context.
class Gpu {
public:
  Gpu(int ordinal, int slot, const device::Options& options) : ordinal(ordinal), slot(slot), device(options) {}

  const target::Target& target() const { return *device.target().target; }

  /// Refuses what hardware would refuse.
  void validate(const device::Launch& launch) const;
  /// Runs the kernel to its end on this thread, with all that it may ask of the host.
  void run(const KernelLaunch& kernel);
  /// Frees the device's heap, and restores its settings. Nothing may be running.
  void reset();

  const int ordinal;
  const int slot; ///< Its place among all devices, counting those that are hidden from the program.
  device::Device device;
  DeviceSettings settings;
  std::atomic<bool> active = false; ///< Whether the program has allocated on it since it was reset.

private:
  std::shared_ptr<hostcall::Services> services();

  ForkSafeMutex mutex_;
  std::shared_ptr<hostcall::Services> services_;
};

/// The process's devices, which are all alike.
class Gpus {
public:
  /// As many as DRYWAVE_DEVICES says, less those that HIP_VISIBLE_DEVICES and its like hide.
  Gpus();

  int count() const { return static_cast<int>(all_.size()); }
  bool has(int ordinal) const { return ordinal >= 0 && ordinal < count(); }
  /// Refuses an ordinal that there is not.
  Gpu& operator[](int ordinal);

  /// The calling thread's.
  Gpu& current();
  static void makeCurrent(const Gpu& gpu);

  auto begin() { return all_.begin(); }
  auto end() { return all_.end(); }

private:
  std::deque<Gpu> all_;
};

} // namespace drywave::hip
