// Finds a compiler for AMD GPUs, with the HIP headers and device libraries that go with it.
#pragma once

#include <string>

namespace drywave::toolchain {

/// The parts that were not found are empty: assembly and header-free kernels compile without them.
struct Toolchain {
  std::string compiler;        ///< The clang driver.
  std::string hipRoot;         ///< Holds include/hip.
  std::string hipRuntime;      ///< A ROCm installation's own libamdhip64.so.
  std::string deviceLibraries; ///< Holds ocml.bc and ockl.bc.
  /// The headers are a distribution's HIP 5, which predates both the compiler and most targets.
  bool needsHip5Support = false;
  /// The device libraries are as old, and define an OpenCL printf that does nothing.
  bool needsPrintfSupport = false;
  /// The folder that was named, if DPC++ is in it. sycl.h finds any other.
  std::string syclRoot;

  /// The path of a program that came with the compiler, or else its bare name.
  std::string findTool(const std::string& name) const;

  /// The toolchain in `folder` if that is not empty, else in $ROCM_PATH, else in /opt/rocm, else the system's.
  /// What a folder lacks besides the compiler comes from the system.
  static Toolchain find(const std::string& folder = {});
};

} // namespace drywave::toolchain
