#include "hip/probes.h"

#include "hip/reporting.h"
#include "rewrite/results/results.h"
#include "support/error.h"

#include <algorithm>

namespace drywave::hip {
namespace {

struct ProbedModules {
  std::mutex mutex;
  std::vector<std::shared_ptr<device::Module>> modules;
};

[[gnu::destructor]] void reportProbes() {
  ProbedModules& probed = perProcess<ProbedModules>();
  const std::lock_guard lock(probed.mutex);
  for (const std::shared_ptr<device::Module>& module : probed.modules) {
    try {
      const auto results = rewrite::ProbeResults::read(module->code(), module->imageAddress());
      reportProbeResults(results.text(), results.json());
    } catch (const Error& error) {
      reportRefusal(error.what());
    }
  }
}

} // namespace

void noteProbes(const std::shared_ptr<device::Module>& module) {
  if (!rewrite::ProbeResults::areIn(module->code()))
    return;
  ProbedModules& probed = perProcess<ProbedModules>();
  const std::lock_guard lock(probed.mutex);
  if (std::ranges::find(probed.modules, module) == probed.modules.end())
    probed.modules.push_back(module);
}

} // namespace drywave::hip
