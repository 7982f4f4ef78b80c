// Where the fields of an image descriptor lie, for the instructions that read them and the runtime that writes them.
//
// An image is described by eight dwords. Their fields moved with each generation, but kept their meaning. Sizes are
// stored less one, and the field for a volume's depth doubles as an array's last layer and as a plane's row pitch.
#pragma once

#include "numerics/texel.h"
#include "target/target.h"

#include <algorithm>
#include <utility>

namespace drywave::lift::image {

/// A descriptor's type, less eight. The `dim` of an instruction counts the same way.
enum class Kind : uint8_t { Line, Plane, Volume, Cube, LineArray, PlaneArray, Multisampled, MultisampledArray };

/// Bits of the descriptor, counted across its words.
struct Bits {
  unsigned first = 0, width = 0;
};

struct Fields {
  static constexpr Bits swizzle{96, 12}, tiling{116, 5}, type{124, 4}, compression{213, 1};
  static constexpr unsigned sliceAlignment = 256;

  Bits format, width, height, firstLevel, lastLevel, depth, pitch, firstLayer, borderSwizzle;
  unsigned rowAlignment = 256; ///< In bytes, where the descriptor gives no pitch.
};

inline const Fields& fieldsOf(target::Generation generation) {
  static constexpr auto fields = std::to_array<Fields>({
      {{52, 10}, {64, 14}, {78, 14}, {108, 4}, {112, 4}, {128, 13}, {141, 16}, {160, 13}, {157, 3}},
      {{52, 9}, {62, 14}, {78, 14}, {108, 4}, {112, 4}, {128, 13}, {128, 14}, {144, 13}, {121, 3}},
      {{52, 8}, {62, 14}, {78, 14}, {108, 4}, {112, 4}, {128, 13}, {128, 14}, {144, 13}, {121, 3}},
      {{49, 8}, {62, 16}, {78, 16}, {57, 5}, {111, 5}, {128, 14}, {128, 16}, {144, 13}, {121, 3}, 128},
  });
  return fields[std::to_underlying(std::min(generation, target::Generation::Gfx12))];
}

inline numerics::TexelNumbering numberingOf(target::Generation generation) {
  using numerics::TexelNumbering;
  if (generation == target::Generation::Gfx9)
    return TexelNumbering::Gfx9;
  return generation == target::Generation::Gfx10 ? TexelNumbering::Gfx10 : TexelNumbering::Gfx11;
}

} // namespace drywave::lift::image
