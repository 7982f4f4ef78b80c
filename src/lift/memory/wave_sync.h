// The global wave sync unit, on which AMD's device library builds `grid.sync()` for gfx908, gfx90a and gfx10.
#pragma once

namespace drywave::lift::memory {

/// The unit's barrier is a zeroed dword of memory. Its address is kept this far into the queue, in bytes that the real
/// queue leaves unused, and is null unless the launch is cooperative.
inline constexpr unsigned waveSyncOffset = 248;

} // namespace drywave::lift::memory
