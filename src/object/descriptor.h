#pragma once

#include "object/kernel.h"
#include "support/bytes.h"
#include "target/target.h"

namespace drywave::object {

/// Decodes the descriptor at the start of `bytes`, which lies at `address` in its image.
KernelDescriptor decodeDescriptor(ByteView bytes, uint64_t address, const target::Target& target);

inline constexpr size_t descriptorBytes = 64;

/// Writes `descriptor` over the one in `bytes`. The fields that it does not describe stay, and SGPRs are never lost.
void encodeDescriptor(std::span<uint8_t, descriptorBytes> bytes, uint64_t address, const KernelDescriptor& descriptor,
                      const target::Target& target);

/// How many SGPRs beside the numbered ones a kernel may need: VCC, and on GFX9 FLAT_SCRATCH and XNACK_MASK.
inline unsigned extraSgprs(const target::Target& target) {
  return target.generation == target::Generation::Gfx9 ? 6 : 2;
}

} // namespace drywave::object
