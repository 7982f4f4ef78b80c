// How many waves of a kernel a real GPU would hold at once.
#pragma once

#include "object/code_object.h"

namespace drywave::object {

/// From gfx10 to gfx12, a kernel chooses whether each block stays on one compute unit or spreads over a pair of them,
/// a workgroup processor. Other targets have no such choice and ignore it.
enum class Placement : uint8_t { WorkgroupProcessor, ComputeUnit };

struct Occupancy {
  enum class Limit : uint8_t { WaveSlots, Vgprs, AccVgprs, Sgprs, Lds, BlockSize };

  unsigned wavesPerSimd = 0;
  Limit limit = Limit::WaveSlots; ///< What keeps it from being more. `WaveSlots` means that the SIMD is full.
};

/// The figure of the compiler's remark: with no dynamic LDS, at the better end of the block sizes that are allowed.
Occupancy occupancyOf(const target::Target& target, const Kernel& kernel,
                      Placement placement = Placement::WorkgroupProcessor);
/// The same, for the target and placement that the kernel was built for.
Occupancy occupancyOf(const CodeObject& code, const Kernel& kernel);

Placement placementOf(const CodeObject& code, const Kernel& kernel);

/// How many blocks of one size fit on a compute unit or workgroup processor. `ldsBytes` counts static and dynamic LDS.
unsigned blocksPerUnit(const target::Target& target, const Kernel& kernel, uint64_t blockThreads, uint64_t ldsBytes);

/// "wave slots", "VGPRs", "AccVGPRs", "SGPRs", "LDS" or "block size".
std::string_view nameOf(Occupancy::Limit limit);

} // namespace drywave::object
