// Writes a toolchain into a tarball that works wherever it is unpacked, and then tries that tarball.
#pragma once

#include "provision/check.h"

#include <optional>

namespace drywave::provision {

/// The lines of BUILD-INFO.txt, as keys and values. A key may come several times.
using Facts = std::vector<std::pair<std::string, std::string>>;

struct PackRequest {
  std::string folder;   ///< The toolchain's. Empty for the one that drywave compiles with.
  bool isWhole = false; ///< All of the folder, and not only what compiles kernels.
  bool withDrywave = true, withSysroot = true;
  std::string output; ///< The archive, or a folder for it.
  std::string name;   ///< What the archive in a folder is called after. Empty for drywave's version.
  std::optional<unsigned> level;
  CheckScope scope;
  Facts facts; ///< On how the toolchain was built.
  Progress progress;
};

struct Packed {
  std::string archive, sha256;
  CheckReport report; ///< On the unpacked copy.
};

/// Returns the archive's path, once it is known that it can be written.
std::string prepareOutput(const PackRequest& request);

/// The archive, its hash and BUILD-INFO.txt stay whatever becomes of the check. CHECKS-PASSED joins them if it passes.
Packed pack(const PackRequest& request);

} // namespace drywave::provision
