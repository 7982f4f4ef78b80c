// Finds a compiler for AMD GPUs, with the HIP headers and device libraries that go with it.
#pragma once

#include <string>

namespace drywave::toolchain {

/// The parts that were not found are empty: assembly and header-free kernels compile without them.
struct Toolchain {
  std::string compiler;        ///< The clang driver.
  std::string hipRoot;         ///< Holds include/hip.
  std::string deviceLibraries; ///< Holds ocml.bc and ockl.bc.
  unsigned hipMajorVersion = 0;

  /// The toolchain in `folder` if that is not empty, else the one in $ROCM_PATH, else the system's.
  static Toolchain find(const std::string& folder = {});

  /// HIP 5 predates both today's clang and most targets, so drywave supplies what it lacks.
  bool needsHip5Support() const { return hipMajorVersion == 5; }
};

} // namespace drywave::toolchain
