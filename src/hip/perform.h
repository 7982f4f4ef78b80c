#pragma once

#include "hip/operation.h"

namespace drywave::hip {

class Runtime;

/// Does the operation now, on this thread, as a stream does when its turn has come. An event that is recorded so is
/// reached at once.
void perform(Runtime& runtime, const Operation& operation);

/// Naps until the condition holds, or until queued work is being dropped.
void pollUntil(const Runtime& runtime, const std::function<bool()>& condition);

} // namespace drywave::hip
