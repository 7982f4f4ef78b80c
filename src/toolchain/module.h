// Compiles one source for one target so that the result depends on neither the folder nor the time.
#pragma once

#include "toolchain/compile.h"

#include <optional>

namespace drywave::toolchain {

/// The counts are those of a code object's metadata: VGPRs include AccVGPRs where the two share a file.
struct RegisterCap {
  std::string kernel; ///< Mangled.
  std::optional<unsigned> vgprs, sgprs;
};

struct ModuleRequest {
  std::string folder; ///< Where the compiler runs. The source, and paths among the flags, are relative to it.
  std::string source;
  target::TargetId target;
  std::vector<std::string> flags;
  /// Requests, which the compiler is free to ignore: check the result.
  std::vector<RegisterCap> caps;
  PtxChoice ptx;
  bool sycl = false; ///< Only for a source that is C++.
};

/// Every file that compiling would read, found without compiling. Paths are absolute or relative to the folder.
std::vector<std::string> inputsOf(const Toolchain& toolchain, const ModuleRequest& request);

Compiled compileModule(const Toolchain& toolchain, const ModuleRequest& request);
std::string assemblyOf(const Toolchain& toolchain, const ModuleRequest& request);

struct CompilerIdentity {
  std::string path;
  std::string version; ///< The first line of --version.
  std::string hash;    ///< Of the version, the program and the device libraries, wherever they are installed.
};

CompilerIdentity identify(const Toolchain& toolchain);
/// Of its DPC++.
CompilerIdentity identifySycl(const Toolchain& toolchain);

} // namespace drywave::toolchain
