#pragma once

#include "object/container.h"

namespace drywave::object {

/// Whether `bytes` start like one of Clang's offload bundles, plain or compressed.
bool isOffloadBundle(ByteView bytes);

/// Takes the bundle at the start of `rest` out of it.
Bundle takeOffloadBundle(ByteView& rest, const std::shared_ptr<const void>& owner);

/// Adds a plain bundle with these code objects to `file`, aligned as in a program's .hip_fatbin section.
void appendOffloadBundle(Bytes& file, std::span<const Entry> entries);

} // namespace drywave::object
