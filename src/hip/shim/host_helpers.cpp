// Exports that need no device, and that programs call from static constructors.
#include "hip/shim/channel_format.h"

#include <bit>
#include <cstdint>

namespace drywave::hip {

extern "C" {

ChannelFormat hipCreateChannelDesc(int x, int y, int z, int w, int kind) { return {x, y, z, w, kind}; }

// Older compilers call these to convert halves on the host.
// NOLINTBEGIN(readability-identifier-naming)
float __gnu_h2f_ieee(uint16_t bits) { return std::bit_cast<_Float16>(bits); }
uint16_t __gnu_f2h_ieee(float value) { return std::bit_cast<uint16_t>(static_cast<_Float16>(value)); }
// NOLINTEND(readability-identifier-naming)

} // extern "C"
} // namespace drywave::hip
