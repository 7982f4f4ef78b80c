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

  /// The first line that the compiler prints for an option such as -print-resource-dir.
  std::string ask(const std::string& option) const;
  /// The path of a program that came with the compiler, or else its bare name.
  std::string findTool(const std::string& name) const;

  /// The toolchain in `folder` if that is not empty, else in $ROCM_PATH, else the one that drywave was packed with,
  /// else in /opt/rocm, else the system's. What a folder lacks besides the compiler comes from the system.
  static Toolchain find(const std::string& folder = {});
};

/// The clang of the installation in that folder. Empty when it has none.
std::string compilerIn(const std::string& root);

/// The clang that was packed with drywave, else that of the LLVM that it was built with. ROCM_PATH has no say.
std::string ownCompiler();

} // namespace drywave::toolchain
