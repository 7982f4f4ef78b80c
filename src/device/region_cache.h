#pragma once

#include "lift/region.h"

#include <functional>

namespace drywave::device {

/// Keeps a kernel's optimised regions on disk, so that a later process need not decode, lift or optimise them.
class RegionCache {
public:
  /// `codeHash` is that of the whole code object.
  RegionCache(std::string_view codeHash, const object::Kernel& kernel, const lift::Machine& machine);

  /// `which` tells the region from the kernel's others. `make` is called unless the cache has it.
  ir::Region get(std::string_view which, const std::function<ir::Region()>& make) const;

private:
  std::string kernelKey_;
};

} // namespace drywave::device
