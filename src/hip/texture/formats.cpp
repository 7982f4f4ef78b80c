#include "hip/texture/formats.h"

#include "hip/reporting.h"

#include <algorithm>

namespace drywave::hip {
namespace {

using enum numerics::TexelNumber;

struct ChannelType {
  int code; ///< A hipArray_Format.
  unsigned bits;
  numerics::TexelNumber number;
};

/// In the order of hipResourceViewFormat, which has each with one, two and four channels.
constexpr auto channelTypes = std::to_array<ChannelType>({{0x01, 8, Uint},
                                                          {0x08, 8, Sint},
                                                          {0x02, 16, Uint},
                                                          {0x09, 16, Sint},
                                                          {0x03, 32, Uint},
                                                          {0x0a, 32, Sint},
                                                          {0x10, 16, Float},
                                                          {0x20, 32, Float}});

/// In the order of hipChannelFormatKind.
constexpr std::array kinds{Sint, Uint, Float};

size_t indexOf(const device::TexelType& texel) {
  const auto* type = std::ranges::find_if(
      channelTypes, [&](const ChannelType& each) { return each.bits == texel.bits && each.number == texel.number; });
  require(type != channelTypes.end());
  return type - channelTypes.begin();
}

} // namespace

device::TexelType texelOf(const ChannelFormat& format) {
  const std::array widths{format.x, format.y, format.z, format.w};
  const unsigned channels = std::ranges::find(widths, 0) - widths.begin();
  for (unsigned i = 0; i < widths.size(); ++i)
    require(widths[i] == (i < channels ? format.x : 0));
  require(static_cast<size_t>(format.kind) < kinds.size());
  return texelOf(driverFormatOf({channels, static_cast<unsigned>(format.x), kinds[format.kind]}));
}

device::TexelType texelOf(const DriverFormat& format) {
  const auto* type = std::ranges::find(channelTypes, format.channelType, &ChannelType::code);
  require(type != channelTypes.end() && (format.channels == 1 || format.channels == 2 || format.channels == 4));
  return {format.channels, type->bits, type->number};
}

device::TexelType texelOfView(int format) {
  constexpr int firstCompressed = 0x19, lastCompressed = 0x22;
  require(format >= 1 && format <= lastCompressed);
  if (format >= firstCompressed) {
    reportUnsupported("a block-compressed texture");
    throw Refusal{Status::NotSupported};
  }
  const ChannelType& type = channelTypes[(format - 1) / 3];
  return {1U << (format - 1) % 3, type.bits, type.number};
}

ChannelFormat channelFormatOf(const device::TexelType& texel) {
  const auto width = [&](unsigned channel) { return static_cast<int>(channel < texel.channels ? texel.bits : 0); };
  const auto kind = static_cast<int>(std::ranges::find(kinds, texel.number) - kinds.begin());
  return {width(0), width(1), width(2), width(3), kind};
}

DriverFormat driverFormatOf(const device::TexelType& texel) {
  return {channelTypes[indexOf(texel)].code, texel.channels};
}

int viewFormatOf(const device::TexelType& texel) {
  return static_cast<int>(1 + 3 * indexOf(texel) + texel.channels / 2);
}

} // namespace drywave::hip
