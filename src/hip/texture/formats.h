// HIP names the type of a texel in three ways. Each of these conversions refuses what is no such type.
#pragma once

#include "device/texture.h"
#include "hip/shim/channel_format.h"

namespace drywave::hip {

/// The driver's way: a hipArray_Format, and a count.
struct DriverFormat {
  int channelType;
  unsigned channels;
};

device::TexelType texelOf(const ChannelFormat& format);
device::TexelType texelOf(const DriverFormat& format);
/// From a hipResourceViewFormat.
device::TexelType texelOfView(int format);

/// These take the types that the others give.
ChannelFormat channelFormatOf(const device::TexelType& texel);
DriverFormat driverFormatOf(const device::TexelType& texel);
int viewFormatOf(const device::TexelType& texel);

} // namespace drywave::hip
