#pragma once

#include "package/package.h"

namespace drywave::package {

struct PackRequest {
  Strings paths;      ///< Candidates and output folders.
  std::string recipe; ///< Stands in for the one that the records name.
  bool allowUnverified = false;
  bool includeNonRedistributable = false;
};

struct Packing {
  Package package;
  Strings refusals; ///< Why the package must not be written, if it must not.
  Strings warnings;
};

/// Collects the candidates and judges them. It writes nothing.
Packing gather(const PackRequest& request);

} // namespace drywave::package
