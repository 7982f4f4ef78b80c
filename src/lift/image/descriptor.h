#pragma once

#include "lift/image/fields.h"
#include "lift/image/texel.h"

namespace drywave::lift::image {

inline Bool is(U32 kind, Kind which) { return kind == std::to_underlying(which); }

/// A texel's place in an image. `z` is the slice of a volume, or the layer of an array, where a cube has six.
struct Position {
  U32 x, y, z;
};

/// An image descriptor, with the same meaning on every generation.
struct Image {
  Image(Lifter& lifter, const isa::Operand& descriptor);

  /// Stops the wave unless the texels are laid out in a way that is implemented: row by row, in one level, with one
  /// sample each, and not compressed.
  void requirePlainLayout(Lifter& lifter) const;

  /// Never true of the null descriptor.
  Bool contains(const Position& position) const;
  U64 addressOf(const Position& position) const;

  Dwords words;
  TexelFormat format;
  Swizzle swizzle;
  Bool bound;
  U32 kind, width, height, depth, firstLayer;
  U32 firstLevel, lastLevel;
  U32 borderSwizzle;
  U32 rowBytes;
  U64 sliceBytes;
};

} // namespace drywave::lift::image
