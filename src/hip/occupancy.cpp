#include "hip/occupancy.h"

#include "support/bits.h"

#include <algorithm>

namespace drywave::hip {
namespace {

constexpr uint64_t sgprGranule = 16;

uint64_t wavesPerSimd(const target::Target& target, const object::KernelDescriptor& kernel) {
  const target::Resources& resources = target.resources;
  const unsigned width = kernel.waveSize / target.defaultWaveSize();
  const uint64_t vgprs = target.has(target::Feature::UnifiedVgprFile) ? kernel.vgprs + kernel.accVgprs
                                                                      : std::max(kernel.vgprs, kernel.accVgprs);
  uint64_t waves = resources.wavesPerSimd;
  if (vgprs != 0 && width != 0)
    waves = std::min(waves, resources.vgprsPerSimd / roundUp(vgprs * width, resources.vgprGranule));
  if (resources.sgprsPerSimd != 0 && kernel.sgprs != 0)
    waves = std::min(waves, resources.sgprsPerSimd / roundUp(kernel.sgprs, sgprGranule));
  return waves;
}

} // namespace

unsigned multiprocessors(const target::Target& target) {
  const unsigned units = target.product.computeUnits;
  return target.generation == target::Generation::Gfx9 ? units : std::max(units / 2, 1U);
}

unsigned threadsPerMultiprocessor(const target::Target& target) {
  return target.resources.simdsPerBlock * target.resources.wavesPerSimd * target.defaultWaveSize();
}

unsigned residentBlocks(const target::Target& target, const object::Kernel& kernel, uint64_t blockThreads,
                        uint64_t dynamicLdsBytes) {
  const object::KernelDescriptor& descriptor = kernel.descriptor;
  const uint64_t ldsBytes = descriptor.ldsBytes + dynamicLdsBytes;
  if (blockThreads == 0 || blockThreads > kernel.maxBlockThreads ||
      std::max(ldsBytes, dynamicLdsBytes) > target.maxLdsBytes)
    return 0;
  const uint64_t waves = target.resources.simdsPerBlock * wavesPerSimd(target, descriptor);
  const uint64_t blocks = waves / divideUp(blockThreads, descriptor.waveSize);
  return ldsBytes == 0 ? blocks : std::min(blocks, target.resources.ldsBytesPerBlock / ldsBytes);
}

unsigned bestBlockSize(const target::Target& target, const object::Kernel& kernel, uint64_t dynamicLdsBytes,
                       unsigned limit) {
  const unsigned step = kernel.descriptor.waveSize;
  unsigned best = 0, mostThreads = 0;
  for (unsigned size = std::min(limit, kernel.maxBlockThreads); size > 0; size = (size - 1) / step * step)
    if (const unsigned threads = size * residentBlocks(target, kernel, size, dynamicLdsBytes); threads > mostThreads) {
      best = size;
      mostThreads = threads;
    }
  return best;
}

} // namespace drywave::hip
