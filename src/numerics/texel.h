// The formats of texels and of typed buffer elements, and how they convert to and from registers.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace drywave::numerics {

/// How a channel's bits stand for a number. Numbered as in the descriptors of gfx9.
enum class TexelNumber : uint8_t { Unorm, Snorm, Uscaled, Sscaled, Uint, Sint, Float = 7, Srgb = 9 };

/// Each generation numbers the formats in its own way.
enum class TexelNumbering : uint8_t {
  Gfx9, ///< The data format, plus the number format times 64.
  Gfx10,
  Gfx11, ///< gfx12 too.
};

/// A texel's bytes, followed by zeros.
using Texel = std::array<uint32_t, 4>;
/// In a register, a channel of an integer format is a 32-bit integer, and any other is a float.
using Channels = std::array<uint32_t, 4>;

struct TexelFormat {
  uint8_t layout = 0; ///< The channels' widths, as a data format of gfx9.
  TexelNumber number = TexelNumber::Unorm;

  /// Empty for an invalid code, and for compressed, depth, video and shared-exponent formats.
  static std::optional<TexelFormat> fromCode(TexelNumbering numbering, uint32_t code);

  unsigned bytes() const;
  bool isInteger() const { return number == TexelNumber::Uint || number == TexelNumber::Sint; }
  /// The number one, as a register holds it.
  uint32_t one() const { return isInteger() ? 1 : 0x3f800000; }

  /// Zero for a channel that the format lacks.
  uint32_t read(const Texel& texel, unsigned channel) const;
  /// Clamps each channel to what it can hold, and rounds it to nearest.
  Texel write(const Channels& channels) const;

  /// Between a channel's 32 bits in a register and the 16 that D16 instructions use.
  uint32_t narrow(uint32_t channel) const;
  uint32_t widen(uint32_t half) const;
};

/// The texel that `index` stands for along an axis of `size` texels, under one of a sampler's clamp modes.
/// Empty when it is the border.
std::optional<uint32_t> wrapCoordinate(int32_t index, uint32_t size, unsigned mode);

} // namespace drywave::numerics
