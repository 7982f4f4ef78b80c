#pragma once

namespace drywave::hip {

/// hipChannelFormatDesc: the bits of each channel, and what kind of number they hold.
struct ChannelFormat {
  int x, y, z, w, kind;
};

} // namespace drywave::hip
