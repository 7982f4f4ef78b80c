#pragma once

#include "object/container.h"

namespace drywave::object {

/// Whether `bytes` start like one of Clang's offload bundles, plain or compressed.
bool isOffloadBundle(ByteView bytes);

/// Takes the bundle at the start of `rest` out of it.
Bundle takeOffloadBundle(ByteView& rest, const std::shared_ptr<const void>& owner);

} // namespace drywave::object
