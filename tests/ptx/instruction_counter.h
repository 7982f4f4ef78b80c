#pragma once

#include "device/observer.h"
#include "support/test_device.h"

namespace drywave::ptx {

/// Counts the machine instructions that waves execute on a device with one thread, waits and padding included.
class InstructionCounter : public device::Observer {
public:
  explicit InstructionCounter(test::TestDevice& gpu) { gpu.device.attach(*this); }

  /// Since the last call.
  uint64_t take() { return std::exchange(count_, 0); }

  std::unique_ptr<device::KernelObserver> watch(const object::CodeObject& code, const object::Kernel& kernel,
                                                const lift::Machine& machine) override;
  void noteUninitialised(const void*, uint64_t) override {}
  void noteWrite(const void*, uint64_t, const void*) override {}

private:
  uint64_t count_ = 0;
};

} // namespace drywave::ptx
