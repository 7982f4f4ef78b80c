// What the device needs to know and to set of the machine that it runs on.
#pragma once

#include <cfenv>
#include <cstdint>

namespace drywave::device {

uint64_t hostMemoryBytes();
/// Those that this process may run on.
unsigned hostCores();
bool isMappedOnHost(uint64_t address, uint64_t size = 1);

/// While it lives, this thread rounds to nearest, keeps denormals and traps nothing, whatever the program has set.
class DefaultFloatEnvironment {
public:
  DefaultFloatEnvironment() {
    std::fegetenv(&previous_);
    std::fesetenv(FE_DFL_ENV);
  }
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;
  ~DefaultFloatEnvironment() { std::fesetenv(&previous_); }

private:
  std::fenv_t previous_{};
};

} // namespace drywave::device
