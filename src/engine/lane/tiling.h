// Where the elements of a matrix lie in a wave.
//
// An element has a row, a column, a k and a block, and each of those is a few bits. In every matrix unit, AMD's and
// NVIDIA's, each bit of the lane's number and of the slot within the lane is one of those bits. A layout is therefore
// just two lists. These are the A of AMD's 32x32x8 MFMA and that of NVIDIA's m16n8k8, lowest bit first:
//
//               lane                               slot
//     MFMA      row0 row1 row2 row3 row4 k2        k0 k1
//     mma       k1   k2   row0 row1 row2           k0 row3
//
// Going from one layout to another is a permutation of bits. One shuffle for each register reorders the lane's bits in
// any way, and one shuffle for each pair of registers exchanges a bit of the slot with a bit of the lane.
#pragma once

#include "ir/expression.h"
#include "numerics/product_form.h"

#include <span>

namespace drywave::engine::lane {

/// The coordinates of an element, side by side in one word.
using Place = uint32_t;
/// One bit of a Place.
using Bit = uint32_t;

constexpr Place row(unsigned number) { return number; }
constexpr Place column(unsigned number) { return number << 8; }
constexpr Place depth(unsigned number) { return number << 16; }
constexpr Place block(unsigned number) { return number << 24; }
inline constexpr Place anyRow = row(255), anyColumn = column(255), anyDepth = depth(255);

// Bits that are no coordinate.
inline constexpr Bit highDword = 1U << 28; ///< Of an F64, which takes two slots.
inline constexpr Bit copied = 1U << 29;    ///< Lanes that differ only here hold the same.
inline constexpr Bit unread = 1U << 30;    ///< Lanes that have it set hold nothing.
inline constexpr Bit padding = 1U << 31;   ///< Where it is set, the matrix is zero.

struct Tiling {
  std::vector<Bit> lanes, slots; ///< Lowest first.

  unsigned slotCount() const { return 1U << slots.size(); }
  Place placeOf(unsigned slot) const;
  /// The bits of `place` that are not those of a slot are ignored.
  unsigned slotOf(Place place) const;
  /// All the bits that it has.
  Place extent() const;
  /// The tiling of the registers, for one of the elements.
  Tiling packed(numerics::Element element) const;

  auto operator<=>(const Tiling&) const = default;
};

/// The tiling of an operand whose lines are rows or columns, and whose depth in each block is `extent` values of k.
Tiling factorTiling(const numerics::ProductForm& form, const numerics::Storage& storage, Place (*line)(unsigned),
                    unsigned extent);

struct Tilings {
  static Tilings of(const numerics::ProductForm& form);

  Tiling a, b, c;
};

/// A matrix as IR, with one value for each slot.
struct Fragment {
  Tiling tiling;
  std::vector<ir::U32> values;

  ir::U32 at(Place place) const;
  /// Each lane fetches the element at `place` plus what its own number stands for in `lanes`. Of that sum, the bits of
  /// the slot must all come from `place`.
  ir::U32 gather(std::span<const Bit> lanes, Place place) const;
  /// The same matrix with `lanes` along the lanes. Its other bits make up the slot, in ascending order.
  Fragment spreadOver(std::span<const Bit> lanes) const;
};

/// One value for each of the elements that are packed into `registers`, in its low bits. Denormals may be `flushed`.
Fragment unpack(Tiling tiling, std::span<const ir::U32> registers, numerics::Element element, bool flushed = false);

/// The operands of a Matrix node.
struct ProductOperands {
  ProductOperands(ir::Builder& builder, const ir::Node& node, const numerics::ProductForm& form);

  std::vector<ir::U32> c, a, b;
  std::vector<ir::U32> extras; ///< Indices or scales.
};

} // namespace drywave::engine::lane
