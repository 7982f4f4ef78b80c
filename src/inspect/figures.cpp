#include "inspect/figures.h"

namespace drywave::inspect {

RegisterCounts registersOf(const object::CodeObject* code, const object::Kernel& kernel) {
  if (kernel.hasMetadata)
    return {kernel.vgprsUsed, kernel.accVgprsUsed, kernel.sgprsUsed};
  // What the wave is given stands in for what it uses, and is counted in the same way.
  const object::KernelDescriptor& given = kernel.descriptor;
  const bool isUnified = code->target()->has(target::Feature::UnifiedVgprFile);
  return {given.vgprs + (isUnified ? given.accVgprs : 0), given.accVgprs, given.sgprs};
}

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
  const RegisterCounts registers = registersOf(item.code(), kernel);
  figures.vgprs = registers.vgprs;
  figures.accVgprs = registers.accVgprs;
  figures.sgprs = registers.sgprs;
  if (kernel.hasMetadata) {
    figures.vgprSpills = kernel.vgprSpills;
    figures.sgprSpills = kernel.sgprSpills;
  }
  if (item.code() != nullptr) {
    const object::Occupancy occupancy = object::occupancyOf(*item.code(), kernel);
    figures.occupancy = occupancy.wavesPerSimd;
    figures.limit = occupancy.limit;
  }
  return figures;
}

} // namespace drywave::inspect
