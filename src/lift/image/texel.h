// Texels in a format that a descriptor names, and that is therefore only known when the code runs.
#pragma once

#include "lift/lifter.h"

namespace drywave::lift::image {

/// Four dwords: a texel's bytes followed by zeros, or its channels.
using Quad = std::array<U32, 4>;

/// A descriptor's choice of what each result is: zero, one, or a channel.
struct Swizzle {
  static constexpr uint32_t identity = 4 | 5 << 3 | 6 << 6 | 7 << 9;
  U32 selectors;

  U32 operator[](unsigned result) const { return field(selectors, 3 * result, 3); }
};

class TexelFormat {
public:
  /// `code` is uniform, and numbered as numerics::TexelNumbering says for the target.
  TexelFormat(Lifter& lifter, U32 code);

  /// Zero for a format that is invalid or not implemented.
  U32 bytes() const;
  Bool isInteger() const;
  Bool isUnorm() const;
  U32 one() const { return select<U32>(isInteger(), 1, 0x3f800000); }

  /// Zeros outside `lanes`.
  Quad load(ir::Access access, Mask lanes, U64 address) const;
  void store(ir::Access access, Mask lanes, U64 address, const Quad& texel) const;

  /// What a selector of a swizzle makes of the texel.
  U32 read(const Quad& texel, U32 selector) const;
  /// The texel that would read as `results` through `swizzle`.
  Quad write(const Quad& results, Swizzle swizzle) const;

  /// The first `count` values of a data operand, which D16 packs in pairs.
  Dwords readData(const isa::Operand& operand, unsigned count, bool d16) const;
  void writeData(isa::Operand operand, std::span<const U32> values, bool d16) const;
  U32 narrow(U32 value) const;
  U32 widen(U32 half) const;

private:
  Lifter* lifter_;
  U32 summary_;
};

/// The results that an image instruction's dmask chooses, a bit for each.
unsigned channelMask(Lifter& lifter);

/// What a store gives the channels that the instruction leaves out, when `first` is its first value.
U32 missingChannel(Lifter& lifter, U32 first);

/// The index that `index` wraps to in `size` texels under a sampler's clamp mode, or all ones for the border.
U32 wrapped(I32 index, U32 size, U32 mode);

} // namespace drywave::lift::image
