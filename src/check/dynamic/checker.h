#pragma once

#include "check/collector.h"
#include "check/options.h"
#include "device/device.h"
#include "device/observer.h"

namespace drywave::check {

/// The tools that watch kernels run: `memory`, `init`, `race`, `sync`, and `wait` for loads that go straight to LDS.
/// A deadlocked launch throws an `Error` after its finding. After any other finding, the kernel goes on.
class Checker final : public device::Observer {
public:
  /// Attaches itself to a device that has run nothing. It must outlast the device's launches, but not the device.
  Checker(device::Device& device, Options options, Collector& collector);
  ~Checker() override;

  /// For the end of the program. Does nothing unless the options ask for leaks.
  void reportLeaks();

  std::unique_ptr<device::KernelObserver> watch(const object::CodeObject& code, const object::Kernel& kernel,
                                                const lift::Machine& machine) override;
  void noteUninitialised(const void* start, uint64_t bytes) override;
  void noteWrite(const void* start, uint64_t bytes, const void* source) override;

private:
  class KernelWatch;

  const device::Memory& memory_;
  const Options options_;
  Collector& collector_;
  std::atomic<unsigned> launches_ = 0;
};

} // namespace drywave::check
