#include "numerics/texel.h"

#include "numerics/element.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

namespace drywave::numerics {
namespace {

using enum TexelNumber;

constexpr unsigned setOf(std::initializer_list<TexelNumber> numbers) {
  unsigned set = 0;
  for (TexelNumber number : numbers)
    set |= 1U << static_cast<unsigned>(number);
  return set;
}

constexpr unsigned fixedPoint = setOf({Unorm, Snorm, Uscaled, Sscaled, Uint, Sint}), floats = setOf({Float}),
                   words = setOf({Uint, Sint, Float}), srgb = setOf({Srgb}), unorm = setOf({Unorm});

struct Layout {
  std::array<uint8_t, 4> widths; ///< From the lowest bits up, which is the reverse of the format's name.
  unsigned numbers = 0;
};

constexpr std::array layouts = std::to_array<Layout>({
    {},
    {{8}, fixedPoint | srgb},
    {{16}, fixedPoint | floats},
    {{8, 8}, fixedPoint | srgb},
    {{32}, words},
    {{16, 16}, fixedPoint | floats},
    {{11, 11, 10}, fixedPoint | floats},
    {{10, 11, 11}, fixedPoint | floats},
    {{2, 10, 10, 10}, fixedPoint},
    {{10, 10, 10, 2}, fixedPoint},
    {{8, 8, 8, 8}, fixedPoint | srgb},
    {{32, 32}, words},
    {{16, 16, 16, 16}, fixedPoint | floats},
    {{32, 32, 32}, words},
    {{32, 32, 32, 32}, words},
    {},
    {{5, 6, 5}, unorm},
    {{5, 5, 5, 1}, unorm},
    {{1, 5, 5, 5}, unorm},
    {{4, 4, 4, 4}, unorm},
});

/// From gfx10 on, one code counts through the valid pairs of layout and number. Those for images alone come later.
std::vector<TexelFormat> countFormats(TexelNumbering numbering) {
  const bool pruned = numbering == TexelNumbering::Gfx11;
  std::vector<TexelFormat> formats(1);
  for (uint8_t layout = 1; layout <= 14; ++layout) {
    unsigned numbers = layouts[layout].numbers & ~srgb;
    if (pruned && (layout == 6 || layout == 7))
      numbers = floats;
    if (pruned && layout == 8)
      numbers &= ~setOf({Uscaled, Sscaled});
    for (; numbers != 0; numbers &= numbers - 1)
      formats.push_back({layout, static_cast<TexelNumber>(std::countr_zero(numbers))});
  }
  formats.resize(pruned ? 64 : 128);
  formats.insert(formats.end(), {{1, Srgb}, {3, Srgb}, {10, Srgb}});
  formats.resize(pruned ? 68 : 133);
  formats.insert(formats.end(), {{16, Unorm}, {17, Unorm}, {18, Unorm}, {19, Unorm}});
  return formats;
}

uint32_t floatBits(double number) { return std::bit_cast<uint32_t>(static_cast<float>(number)); }
double largest(unsigned width) { return static_cast<double>((uint64_t{1} << width) - 1); }

/// Floats of 10 and 11 bits are halves without the sign and the last bits of the fraction.
uint32_t readFloat(uint32_t bits, unsigned width) {
  return width == 32 ? bits : floatBits(decode(Element::F16, width == 16 ? bits : bits << (15 - width)));
}

uint32_t writeFloat(uint32_t bits, unsigned width) {
  const double number = std::bit_cast<float>(bits);
  if (width >= 16)
    return width == 32 ? bits : encode(Element::F16, number);
  const int fractionBits = static_cast<int>(width) - 5;
  const uint32_t infinity = 31U << fractionBits;
  if (std::isnan(number))
    return infinity | 1U << (fractionBits - 1);
  if (number <= 0 || std::isinf(number))
    return number <= 0 ? 0 : infinity;
  // The leading one of a normal number, and a fraction that rounds up, carry into the exponent.
  const int exponent = std::max(std::ilogb(number), -14);
  const auto significand = static_cast<uint32_t>(std::nearbyint(std::ldexp(number, fractionBits - exponent)));
  return std::min(((exponent + 14U) << fractionBits) + significand, infinity - 1);
}

double linearFromSrgb(double value) {
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}
double srgbFromLinear(double value) {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

uint32_t readChannel(TexelNumber number, uint32_t bits, unsigned width) {
  const int32_t withSign = static_cast<int32_t>(bits << (32 - width)) >> (32 - width);
  switch (number) {
  case Unorm:
    return floatBits(bits / largest(width));
  case Snorm:
    return floatBits(std::max(withSign / largest(width - 1), -1.0));
  case Uscaled:
    return floatBits(bits);
  case Sscaled:
    return floatBits(withSign);
  case Uint:
    return bits;
  case Sint:
    return withSign;
  case Float:
    return readFloat(bits, width);
  case Srgb:
    return floatBits(linearFromSrgb(bits / largest(width)));
  }
  return 0;
}

uint32_t writeChannel(TexelNumber number, uint32_t bits, unsigned width) {
  const double value = std::bit_cast<float>(bits), most = largest(width), mostSigned = largest(width - 1);
  const auto fit = [](double wanted, double low, double high) -> uint32_t {
    return std::isnan(wanted) ? 0 : std::llrint(std::clamp(wanted, low, high));
  };
  switch (number) {
  case Unorm:
    return fit(value * most, 0, most);
  case Snorm:
    return fit(value * mostSigned, -mostSigned, mostSigned);
  case Uscaled:
    return fit(std::trunc(value), 0, most);
  case Sscaled:
    return fit(std::trunc(value), -mostSigned - 1, mostSigned);
  case Uint:
    return fit(bits, 0, most);
  case Sint:
    return fit(static_cast<int32_t>(bits), -mostSigned - 1, mostSigned);
  case Float:
    return writeFloat(bits, width);
  case Srgb:
    return fit(srgbFromLinear(value) * most, 0, most);
  }
  return 0;
}

/// Where a channel lies, and what it holds. None straddles two dwords.
struct Place {
  unsigned dword = 0, shift = 0, width = 0;
  TexelNumber number;

  Place(const TexelFormat& format, unsigned channel)
      : width(layouts[format.layout].widths[channel]),
        number(format.number == Srgb && channel == 3 ? Unorm : format.number) {
    for (unsigned before = 0; before < channel; ++before)
      shift += layouts[format.layout].widths[before];
    dword = shift / 32;
    shift %= 32;
  }

  uint32_t mask() const { return ~0U >> (32 - width); }
};

} // namespace

std::optional<TexelFormat> TexelFormat::fromCode(TexelNumbering numbering, uint32_t code) {
  static const auto& counted =
      *new std::array{countFormats(TexelNumbering::Gfx10), countFormats(TexelNumbering::Gfx11)};
  TexelFormat format{static_cast<uint8_t>(code % 64), static_cast<TexelNumber>(code / 64 % 16)};
  if (numbering != TexelNumbering::Gfx9) {
    const std::vector<TexelFormat>& formats = counted[numbering == TexelNumbering::Gfx10 ? 0 : 1];
    format = code < formats.size() ? formats[code] : TexelFormat{};
  }
  if (format.layout >= layouts.size() || (layouts[format.layout].numbers & setOf({format.number})) == 0)
    return std::nullopt;
  return format;
}

unsigned TexelFormat::bytes() const {
  const auto& widths = layouts[layout].widths;
  return (widths[0] + widths[1] + widths[2] + widths[3]) / 8;
}

uint32_t TexelFormat::read(const Texel& texel, unsigned channel) const {
  const Place place(*this, channel);
  return place.width == 0 ? 0
                          : readChannel(place.number, texel[place.dword] >> place.shift & place.mask(), place.width);
}

Texel TexelFormat::write(const Channels& channels) const {
  Texel texel{};
  for (unsigned channel = 0; channel < channels.size(); ++channel)
    if (const Place place(*this, channel); place.width != 0)
      texel[place.dword] |= (writeChannel(place.number, channels[channel], place.width) & place.mask()) << place.shift;
  return texel;
}

uint32_t TexelFormat::narrow(uint32_t channel) const {
  if (isInteger())
    return channel & 0xffff;
  const double value = std::bit_cast<float>(channel);
  const uint32_t nearest = encode(Element::F16, value);
  // Floats of 32 bits are truncated.
  const bool truncates = layouts[layout].widths[0] == 32;
  return truncates && std::abs(decode(Element::F16, nearest)) > std::abs(value) ? nearest - 1 : nearest;
}

uint32_t TexelFormat::widen(uint32_t half) const {
  return readChannel(isInteger() ? number : Float, half & 0xffff, 16);
}

std::optional<uint32_t> wrapCoordinate(int32_t index, uint32_t size, unsigned mode) {
  constexpr unsigned repeat = 0, mirror = 1, firstBorderMode = 4;
  const auto modulo = [](int64_t value, int64_t period) { return (value % period + period) % period; };
  const int64_t count = std::max(size, 1U);
  if (mode == repeat)
    return modulo(index, count);
  if (mode == mirror) {
    const int64_t inPair = modulo(index, 2 * count);
    return std::min(inPair, 2 * count - 1 - inPair);
  }
  // The other odd modes mirror once, about zero.
  const int64_t place = mode % 2 == 1 && index < 0 ? ~index : index;
  if (mode >= firstBorderMode && (place < 0 || place >= count))
    return std::nullopt;
  return std::clamp<int64_t>(place, 0, count - 1);
}

} // namespace drywave::numerics
