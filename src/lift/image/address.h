#pragma once

#include "lift/image/descriptor.h"

namespace drywave::lift::image {

/// The address registers of an image instruction: some words that its mnemonic announces, then the *body*, which holds
/// the coordinates, the layer and the level.
///
/// From gfx10 on the instruction says how many coordinates there are. On gfx9 only the descriptor does, so places in
/// the body are values, which fold to constants on later targets.
class Address {
public:
  /// The registers are operands 1 to `lastOperand`.
  Address(Lifter& lifter, unsigned lastOperand, const Image& image);

  U32 kind() const { return kind_; }
  /// How many coordinates there are, not counting a layer or a face.
  U32 axes() const;
  /// The most that `axes` can be.
  unsigned maxAxes() const { return maxAxes_; }
  /// Whether the body's values have 16 bits, two to a register.
  bool isNarrow() const { return narrow_; }

  /// The next word before the body.
  U32 takeWord() { return word(taken_++); }
  void skipGradients(bool narrow);

  /// Coordinates that the image lacks are zero, and so is the layer of one that is no array.
  U32 coordinate(unsigned axis) const { return select(axis < axes(), body(lifter_->constant(axis)), 0); }
  U32 layer() const { return select(isLayered(), body(axes()), 0); }
  U32 level() const { return body(axes() + select<U32>(isLayered(), 1, 0)); }
  /// For instructions whose body is the level alone.
  U32 soleLevel() const { return body(lifter_->constant(0)); }

private:
  Bool isLayered() const;
  U32 word(unsigned index) const;
  U32 body(U32 index) const;

  Lifter* lifter_;
  std::vector<isa::Operand> registers_;
  U32 kind_, gradientWords_;
  unsigned maxAxes_ = 3, taken_ = 0;
  bool narrow_;
};

} // namespace drywave::lift::image
