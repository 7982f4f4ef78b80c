#pragma once

#include "batch.h"
#include "device/device.h"

namespace drywave::differential {

/// A code object on a device of its own.
class Emulated {
public:
  Emulated(const Machine& machine, device::Engine engine, const std::string& codeObject, ByteView input);

  /// Returns the program's output.
  Bytes run(const Program& program);

private:
  uint8_t* allocate(size_t size, device::AllocationTraits traits);

  device::Device device_;
  std::shared_ptr<device::Module> module_;
  uint8_t* input_;
};

} // namespace drywave::differential
