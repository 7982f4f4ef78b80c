// Finds the toolchains on this machine.
#pragma once

#include "support/process.h"
#include "target/target.h"
#include "toolchain/sycl.h"

namespace drywave::provision {

using Strings = std::vector<std::string>;

/// One toolchain, told apart from what `drywave compile` would borrow for it.
struct Installation {
  std::string root;
  /// What compiling with this folder uses, whether or not the folder has it.
  toolchain::Toolchain parts;
  bool hasClang = true; ///< Intel's packages of DPC++ have none.
  std::optional<toolchain::SyclCompiler> sycl;

  /// An empty name means the toolchain that drywave compiles with.
  static Installation in(const std::string& folder);

  const std::string& compiler() const { return hasClang ? parts.compiler : sycl->driver; }
  /// "packed", "dpcpp", "rocm-python", "rocm" or "clang".
  std::string_view kind() const;
  /// The first line of the compiler's --version.
  std::string version() const;
  /// Empty without headers.
  std::string hipVersion() const;
  /// Those of drywave's that the compiler knows.
  std::vector<const target::Target*> targets() const;
  /// Has DPC++ parse an empty file for the target, with no device libraries.
  ProcessResult probeSycl(std::string_view target) const;
};

struct Survey {
  std::vector<Installation> installations;
  std::string defaultRoot; ///< Empty when drywave has none to compile with.
  Strings problems;        ///< With those that cannot be used.
};

Survey survey();

} // namespace drywave::provision
