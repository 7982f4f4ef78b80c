#include "device/region_cache.h"

#include "engine/jit/cache.h"
#include "ir/serialise.h"
#include "support/build_id.h"
#include "support/hash.h"
#include "support/process.h"

namespace drywave::device {

RegionCache::RegionCache(std::string_view codeHash, const object::Kernel& kernel, const lift::Machine& machine) {
  // Binding every member makes a new one an error here. The descriptor follows from the code and the kernel's name.
  const auto& [target, descriptor, numerics, eccOff] = machine;
  Hasher key;
  key.add(ownBuildId()).add(codeHash).add(kernel.name).add(descriptor.entry).add(target->name);
  kernelKey_ = key.add(static_cast<uint64_t>(numerics)).add(uint64_t{eccOff}).digest();
}

ir::Region RegionCache::get(std::string_view which, const std::function<ir::Region()>& make) const {
  if (environmentVariable("DRYWAVE_PRINT_IR"))
    return make();
  const auto cache = engine::jit::Cache::open();
  const std::string key = Hasher().add(kernelKey_).add(which).digest();
  if (const std::optional<Bytes> stored = cache.load(key))
    return ir::deserialiseWhole(*stored);
  ir::Region region = make();
  cache.keep(key, ir::serialiseWhole(region));
  return region;
}

} // namespace drywave::device
