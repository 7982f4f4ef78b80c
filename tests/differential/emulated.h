#pragma once

#include "batch.h"
#include "check/dynamic/checker.h"

namespace drywave::differential {

/// A code object on a device of its own.
class Emulated {
public:
  /// The engine "check" is the interpreter under the tools that watch a run. A finding is then an error.
  Emulated(const Machine& machine, std::string_view engine, const std::string& codeObject, ByteView input);

  /// Returns the program's output.
  Bytes run(const Program& program);

private:
  uint8_t* allocate(size_t size, device::AllocationTraits traits);

  device::Device device_;
  std::shared_ptr<device::Module> module_;
  uint8_t* input_;
  check::Collector findings_;
  std::optional<check::Checker> checker_;
  size_t findingsSeen_ = 0;
};

} // namespace drywave::differential
