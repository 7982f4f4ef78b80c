#include "inspect/figures.h"

namespace drywave::inspect {

Figures figuresOf(const Item& item, const object::Function& function) {
  Figures figures;
  if (item.code() != nullptr)
    figures.codeBytes = function.code.size();
  if (function.kernel == nullptr)
    return figures;

  const object::Kernel& kernel = *function.kernel;
  const object::KernelDescriptor& descriptor = kernel.descriptor;
  figures.lds = descriptor.ldsBytes;
  figures.scratch = descriptor.scratchBytes;
  figures.waveSize = descriptor.waveSize;
  figures.maxBlockThreads = kernel.maxBlockThreads;
  figures.kernargBytes = kernel.kernargBytes;
  if (kernel.hasMetadata) {
    figures.vgprs = kernel.vgprsUsed;
    figures.accVgprs = kernel.accVgprsUsed;
    figures.sgprs = kernel.sgprsUsed;
    figures.vgprSpills = kernel.vgprSpills;
    figures.sgprSpills = kernel.sgprSpills;
  } else { // What the wave is given stands in for what it uses, and is counted in the same way.
    const bool unified = item.code()->target()->has(target::Feature::UnifiedVgprFile);
    figures.vgprs = descriptor.vgprs + (unified ? descriptor.accVgprs : 0);
    figures.accVgprs = descriptor.accVgprs;
    figures.sgprs = descriptor.sgprs;
  }
  if (item.code() != nullptr) {
    const object::Occupancy occupancy = object::occupancyOf(*item.code(), kernel);
    figures.occupancy = occupancy.wavesPerSimd;
    figures.limit = occupancy.limit;
  }
  return figures;
}

} // namespace drywave::inspect
