// Runs cases through the installed HIP runtime. AMD's aborts its process when a kernel faults, and cannot stop one that
// hangs, so each use of it has a child process to itself. The children are forked: start no thread before the last.
#pragma once

#include "verify/run.h"
#include "workflow/validation.h"

namespace drywave::verify {

class HipEngine {
public:
  /// Finds out what answers. `library` may be empty.
  explicit HipEngine(std::string library);

  /// Fills in the runtime, the device, and whether that is hardware.
  void describe(workflow::Method& method) const;
  bool canRun(const target::TargetId& target) const { return device_ && device_->canRun(target); }
  const std::string& deviceName() const { return identity_.device; }

  Run run(const Case& testCase, const Binding& binding, const Results& results, const workflow::Method& method,
          double timeoutSeconds) const;

private:
  std::string library_;
  workflow::Method identity_;
  std::optional<target::TargetId> device_;
};

} // namespace drywave::verify
