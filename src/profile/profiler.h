#pragma once

#include "device/device.h"
#include "device/observer.h"
#include "profile/profile.h"
#include "support/fork.h"

namespace drywave::profile {

class CodeLines;

/// Counts what the kernels of any number of devices do. Every member may be called from any thread.
class Profiler final : public device::Observer {
public:
  /// Names the folder in which the runtime of each process leaves its profile, for `collectProfiles`.
  static constexpr const char* variable = "DRYWAVE_PROFILE";

  /// Of the launches that have ended.
  Profile profile() const;
  /// Starts again from zero, as the child of a fork must.
  void forgetCounts();

  std::unique_ptr<device::KernelObserver> watch(const object::CodeObject& code, const object::Kernel& kernel,
                                                const lift::Machine& machine) override;
  void noteUninitialised(const void* /*start*/, uint64_t /*bytes*/) override {}
  void noteWrite(const void* /*start*/, uint64_t /*bytes*/, const void* /*source*/) override {}

private:
  struct Tally;
  class KernelWatch;
  class LaunchWatch;

  mutable ForkSafeMutex mutex_;
  std::map<std::string, std::shared_ptr<const CodeLines>> lines_; ///< By the code object's hash.
  std::vector<std::shared_ptr<Tally>> tallies_;
};

/// The sum of the profiles in a folder.
Profile collectProfiles(const std::string& folder);

} // namespace drywave::profile
