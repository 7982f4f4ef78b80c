// Finds DPC++, the SYCL compiler, which is the user's to bring.
//
// To compile with it, set `CompileRequest::sycl` and call `compile` as for any other language. The `Toolchain` gives
// the device libraries; one that was found in a folder with DPC++ in it uses that DPC++.
#pragma once

#include "toolchain/toolchain.h"

#include <optional>
#include <vector>

namespace drywave::toolchain {

struct SyclCompiler {
  std::string root;   ///< Holds bin/sycl-ls and lib/libsycl.so.
  std::string driver; ///< Intel's icpx, or the clang++ of a build of intel/llvm.

  std::string programFolder() const { return root + "/bin"; }
  std::string libraryFolder() const { return root + "/lib"; }

  /// The compiler whose root is the folder, or that of the oneAPI installation there.
  static std::optional<SyclCompiler> in(const std::string& folder);
  /// Those in PATH, in /opt/intel/oneapi and in the folder dpcpp of the user's cache, in that order.
  static std::vector<SyclCompiler> installed();
};

/// The toolchain's own, else the first that is installed. Without any, the error says how to get one.
SyclCompiler syclCompilerOf(const Toolchain& toolchain);

/// Holds drywave's libur_adapter_hip.so.0 and nothing else, so that it can be put before any HIP runtime.
std::string syclAdapterFolder();

} // namespace drywave::toolchain
