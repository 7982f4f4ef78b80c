// Waves compete for two kinds of room. Each SIMD has wave slots and register files, which a wave takes from alone.
// The unit around the SIMDs has LDS and barriers, which a block takes from as a whole, and a block's waves come and go
// together. So registers give a number of waves directly, while the rest gives a number of blocks, whose waves spread
// over the unit's SIMDs.
#include "object/occupancy.h"

#include "support/bits.h"
#include "support/byte_reader.h"

#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <algorithm>
#include <array>
#include <utility>

namespace drywave::object {
namespace {

using target::Feature;
using target::Generation;
using target::Target;
using Limit = Occupancy::Limit;

constexpr uint64_t barriersPerComputeUnit = 16;

bool pairsComputeUnits(const Target& target) {
  return target.generation >= Generation::Gfx10 && target.generation <= Generation::Gfx12;
}

/// A compute unit or a workgroup processor.
struct Unit {
  uint64_t simds = 0, ldsBytes = 0, barriers = 0;

  Unit(const Target& target, Placement placement)
      : simds(target.resources.simdsPerBlock), ldsBytes(target.resources.ldsBytesPerBlock),
        barriers(barriersPerComputeUnit) {
    if (!pairsComputeUnits(target))
      return;
    if (placement == Placement::WorkgroupProcessor) {
      barriers *= 2;
    } else {
      simds /= 2;
      ldsBytes /= 2;
    }
  }

  uint64_t blocksThatFit(uint64_t wavesPerSimd, uint64_t blockWaves, uint64_t blockLdsBytes) const {
    uint64_t blocks = simds * wavesPerSimd / blockWaves;
    if (blockWaves > 1) // A lone wave needs no barrier.
      blocks = std::min(blocks, barriers);
    return blockLdsBytes == 0 ? blocks : std::min(blocks, ldsBytes / blockLdsBytes);
  }
};

void lower(Occupancy& occupancy, uint64_t waves, Limit limit) {
  waves = std::max<uint64_t>(waves, 1);
  if (waves < occupancy.wavesPerSimd)
    occupancy = {static_cast<unsigned>(waves), limit};
}

Occupancy occupancyByRegisters(const Target& target, const Kernel& kernel) {
  const target::Resources& resources = target.resources;
  const KernelDescriptor& given = kernel.descriptor;
  Occupancy occupancy{resources.wavesPerSimd};

  // The metadata counts VGPRs as they are handed out: with the AccVGPRs in a unified file, else the larger number.
  const bool unified = target.has(Feature::UnifiedVgprFile);
  const uint64_t vgprs = unified ? given.vgprs + given.accVgprs : std::max(given.vgprs, given.accVgprs);
  const bool mostlyAccumulators = kernel.accVgprsUsed * (unified ? 2 : 1) >= std::max(kernel.vgprsUsed, 1U);
  if (const uint64_t rows = vgprs * given.waveSize / target.defaultWaveSize(); rows != 0)
    lower(occupancy, resources.vgprsPerSimd / roundUp(rows, resources.vgprGranule),
          mostlyAccumulators ? Limit::AccVgprs : Limit::Vgprs);

  if (const unsigned sgprs = kernel.sgprsUsed != 0 ? kernel.sgprsUsed : given.sgprs;
      sgprs != 0 && resources.sgprsPerSimd != 0)
    lower(occupancy, resources.sgprsPerSimd / sgprs, Limit::Sgprs);
  return occupancy;
}

/// For each SIMD, leaving registers aside.
uint64_t wavesOfWholeBlocks(const Target& target, const Kernel& kernel, const Unit& unit, uint64_t ldsBytes) {
  const uint64_t slots = target.resources.wavesPerSimd;
  const uint64_t threads = kernel.requiredBlock ? kernel.requiredBlock->volume() : kernel.maxBlockThreads;
  const uint64_t largest = std::max<uint64_t>(divideUp(threads, kernel.descriptor.waveSize), 1);
  uint64_t waves = largest * unit.blocksThatFit(slots, largest, ldsBytes);

  // Where the smallest blocks do better than the largest, they may also grow for as long as all of them fit.
  if (const uint64_t blocks = unit.blocksThatFit(slots, 1, ldsBytes); !kernel.requiredBlock && blocks > waves)
    waves = blocks * std::min(unit.simds * slots / blocks, largest);
  return divideUp(waves, unit.simds);
}

} // namespace

Occupancy occupancyOf(const Target& target, const Kernel& kernel, Placement placement) {
  const Unit unit(target, placement);
  Occupancy occupancy{target.resources.wavesPerSimd};
  const uint64_t waves = wavesOfWholeBlocks(target, kernel, unit, kernel.descriptor.ldsBytes);
  lower(occupancy, waves, waves < wavesOfWholeBlocks(target, kernel, unit, 0) ? Limit::Lds : Limit::BlockSize);
  // Registers lose a tie: where LDS leaves them idle, the compiler asks for more of them than the kernel uses.
  const Occupancy byRegisters = occupancyByRegisters(target, kernel);
  lower(occupancy, byRegisters.wavesPerSimd, byRegisters.limit);
  return occupancy;
}

Occupancy occupancyOf(const CodeObject& code, const Kernel& kernel) {
  return occupancyOf(*code.target().target, kernel, placementOf(code, kernel));
}

Placement placementOf(const CodeObject& code, const Kernel& kernel) {
  using namespace llvm::amdhsa;
  for (const Segment& segment : code.segments()) {
    const uint64_t offset = kernel.descriptorAddress - segment.address;
    if (offset >= segment.contents.size() || !pairsComputeUnits(*code.target().target))
      continue;
    const auto raw = ByteReader(segment.contents, "the descriptor").readAt<kernel_descriptor_t>(offset);
    if ((raw.compute_pgm_rsrc1 & COMPUTE_PGM_RSRC1_GFX10_PLUS_WGP_MODE) != 0)
      return Placement::WorkgroupProcessor;
  }
  return Placement::ComputeUnit;
}

unsigned blocksPerUnit(const Target& target, const Kernel& kernel, uint64_t blockThreads, uint64_t ldsBytes) {
  return Unit(target, Placement::WorkgroupProcessor)
      .blocksThatFit(occupancyByRegisters(target, kernel).wavesPerSimd,
                     divideUp(blockThreads, kernel.descriptor.waveSize), ldsBytes);
}

std::string_view nameOf(Limit limit) {
  constexpr std::array names{"wave slots", "VGPRs", "AccVGPRs", "SGPRs", "LDS", "block size"};
  return names[std::to_underlying(limit)];
}

} // namespace drywave::object
