#pragma once

#include "object/kernel.h"
#include "support/bytes.h"
#include "target/target.h"

namespace drywave::object {

/// Decodes the descriptor at the start of `bytes`, which lies at `address` in its image.
KernelDescriptor decodeDescriptor(ByteView bytes, uint64_t address, const target::Target& target);

} // namespace drywave::object
