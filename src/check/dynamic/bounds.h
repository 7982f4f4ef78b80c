// The `memory` tool. The engines check every access anyway, so it only hears of those that fail.
#pragma once

#include "check/dynamic/reporter.h"

namespace drywave::check {

/// Whether the dword at `offset` is out of bounds only because the compiler has widened a scalar load.
bool isWidenedLoad(const Reporter& reporter, const engine::Call& call, const engine::Stop& access, unsigned offset);

void reportBadAccess(const Reporter& reporter, const Who& who, const engine::Wave& wave, const engine::Call& call,
                     const engine::Stop& access);

/// Adds a finding for each allocation of the program's that has not been freed.
void reportLeaks(const device::Memory& memory, Collector& collector);

} // namespace drywave::check
