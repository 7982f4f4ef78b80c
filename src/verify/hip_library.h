// The installed HIP runtime, called through dlopen so that drywave needs neither it nor its headers.
#pragma once

#include "support/error.h"

namespace drywave::verify {

class HipLibrary {
public:
  /// With no path, it takes the newest libamdhip64 of $ROCM_PATH, of the dynamic linker, or of /opt/rocm.
  /// It is never unloaded.
  explicit HipLibrary(const std::string& path);

  /// Calls a function that returns a hipError_t, and throws that. The arguments' types must be the function's own.
  template <typename... Arguments>
  void call(const char* name, Arguments... arguments) const {
    check(name, reinterpret_cast<int (*)(Arguments...)>(require(name))(arguments...));
  }

  bool has(const char* name) const;
  /// The name of its file.
  std::string name() const;

private:
  void* require(const char* name) const;
  void check(const char* name, int status) const;

  void* handle_ = nullptr;
};

} // namespace drywave::verify
