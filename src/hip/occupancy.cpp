#include "hip/occupancy.h"

#include "object/occupancy.h"

#include <algorithm>
#include <bit>

namespace drywave::hip {

unsigned multiprocessors(const target::Target& target) {
  const unsigned units = target.product.computeUnits;
  return target.generation == target::Generation::Gfx9 ? units : std::max(units / 2, 1U);
}

unsigned threadsPerMultiprocessor(const target::Target& target) {
  return target.resources.simdsPerBlock * target.resources.wavesPerSimd * target.defaultWaveSize();
}

unsigned residentBlocks(const target::Target& target, const object::Kernel& kernel, uint64_t blockThreads,
                        uint64_t dynamicLdsBytes) {
  const uint64_t ldsBytes = kernel.descriptor.ldsBytes + dynamicLdsBytes;
  if (blockThreads == 0 || blockThreads > kernel.maxBlockThreads ||
      std::max(ldsBytes, dynamicLdsBytes) > target.maxLdsBytes)
    return 0;
  return object::blocksPerUnit(target, kernel, blockThreads, ldsBytes);
}

uint64_t mostDynamicLds(const target::Target& target, const object::Kernel& kernel, uint64_t blockThreads,
                        unsigned blocks) {
  blocks = std::clamp(residentBlocks(target, kernel, blockThreads, 0), 1U, blocks);
  uint64_t bytes = 0;
  for (uint64_t bit = std::bit_floor(target.maxLdsBytes); bit != 0; bit /= 2)
    if (residentBlocks(target, kernel, blockThreads, bytes + bit) >= blocks)
      bytes += bit;
  return bytes;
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
