// What a matrix instruction computes, as data.
//
// Every matrix of every AMD matrix unit is spread over a wave in the same way. One coordinate, the *line*, runs along
// the lanes: the row of A, or the column of B, C and D. That splits the wave into *groups* of as many lanes as there
// are lines. The other coordinate is the *depth*: k in A and B, and the row in C and D. Some bits of the depth pick the
// group, and the rest pick a *slot* among the elements that are packed into each lane's registers. For example, in
// the A of a 32x32x8 MFMA, bit 2 of k picks one of two groups:
//
//                  lanes 0-31    lanes 32-63
//     slots 0-3    k = 0-3       k = 4-7
//
// An instruction that multiplies several independent blocks lays them end to end in depth.
#pragma once

#include "numerics/element.h"
#include "support/small_vector.h"

#include <optional>

namespace drywave::numerics {

struct Layout {
  /// The bits of the depth that make up the group's number, lowest first. Groups past those are not read.
  SmallVector<uint8_t, 4> groupBits;

  /// Deals the depths out to `groups` groups in turn, `run` at a time.
  static Layout dealt(unsigned run, unsigned groups);

  unsigned groups() const { return 1U << groupBits.size(); }
  unsigned depthAt(unsigned group, unsigned slot) const;
  bool operator==(const Layout&) const = default;
};

/// How one matrix lies in registers.
struct Storage {
  Element element = Element::F32;
  Layout layout;

  /// How many registers hold `depth` elements of each line.
  unsigned registers(unsigned depth) const { return (depth / layout.groups() * encodingOf(element).bits + 31) / 32; }
  bool operator==(const Storage&) const = default;
};

/// Each stretch of k has a factor for every row of A and every column of B.
struct Scaling {
  unsigned stretch = 32;
  Storage a, b;

  bool operator==(const Scaling&) const = default;
};

/// How the products of a row and a column are added to the accumulator. numerics/summation.cpp has the details.
enum class Summation : uint8_t {
  InOrder,       ///< One fused multiply-add for each, in the accumulator's own type.
  Saturating,    ///< Integers, clamped at the end of each step.
  Unrounded,     ///< CDNA 1.
  FlushedPairs,  ///< CDNA 2.
  Truncated,     ///< CDNA 3.
  FlooredHalves, ///< RDNA 4.
};

/// D = A * B + C, for `blocks` independent square matrices C.
struct ProductForm {
  unsigned waveSize = 64;
  unsigned size = 0;  ///< The rows and columns of C: 4, 16 or 32.
  unsigned depth = 0; ///< The rows of B.
  unsigned blocks = 1;
  Storage a, b;
  /// C and D. An element takes a whole register, or two for an F64. Only FlooredHalves has 16-bit ones.
  Storage c;
  /// A holds two of every four elements, and a two-bit index in the same slot of another register says which.
  bool sparse = false;
  /// Every group holds all of A and B, and makes its part of D from its own copy.
  bool copied = false;
  bool flushFactors = false; ///< Denormals in A and B count as +0.
  std::optional<Scaling> scaling;
  Summation summation = Summation::InOrder;
  unsigned step = 0; ///< How many products a summation other than InOrder takes at a time.

  /// How many products make up one element of D.
  unsigned terms() const { return sparse ? depth / 2 : depth; }
  Storage indices() const { return {Element::U2, a.layout}; }

  unsigned registersOfA() const { return a.registers(blocks * terms()); }
  unsigned registersOfB() const { return b.registers(blocks * depth); }
  unsigned registersOfC() const { return blocks * size * size / waveSize * (c.element == Element::F64 ? 2 : 1); }
  unsigned registersOfScales() const { return scaling->a.registers(depth / scaling->stretch); }

  bool operator==(const ProductForm&) const = default;
};

} // namespace drywave::numerics
