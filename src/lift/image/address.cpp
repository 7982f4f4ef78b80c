#include "lift/image/address.h"

#include <algorithm>

namespace drywave::lift::image {
namespace {

/// In the order of Kind.
constexpr std::array<std::string_view, 6> dimensionNames{"SQ_RSRC_IMG_1D",       "SQ_RSRC_IMG_2D",
                                                         "SQ_RSRC_IMG_3D",       "SQ_RSRC_IMG_CUBE",
                                                         "SQ_RSRC_IMG_1D_ARRAY", "SQ_RSRC_IMG_2D_ARRAY"};
constexpr std::array<unsigned, 6> axisCounts{1, 2, 3, 2, 1, 2};

/// Six for the gradients of a volume, and four for its coordinates and level.
constexpr unsigned maxVariableWords = 10;

} // namespace

Address::Address(Lifter& lifter, unsigned lastOperand, const Image& image)
    : lifter_(&lifter), gradientWords_(lifter.constant(0)), narrow_(lifter.flag("a16")) {
  for (unsigned i = 1; i <= lastOperand; ++i)
    for (unsigned dword = 0; dword < lifter.operand(i).dwords; ++dword)
      registers_.push_back(
          {.kind = lifter.operand(i).kind, .index = static_cast<uint16_t>(lifter.operand(i).index + dword)});

  if (lifter.target().generation == target::Generation::Gfx9) {
    // Without `da`, an array is addressed as its first layer.
    const auto asPlain = [&](Kind array, Kind plain, U32 kind) {
      return select(is(kind, array), std::to_underlying(plain), kind);
    };
    kind_ = lifter.flag("da")
                ? image.kind
                : asPlain(Kind::LineArray, Kind::Line, asPlain(Kind::PlaneArray, Kind::Plane, image.kind));
    return;
  }
  const size_t kind = std::ranges::find(dimensionNames, lifter.word("dim")) - dimensionNames.begin();
  if (kind == dimensionNames.size())
    throw unsupported("multisampled images are not implemented");
  kind_ = lifter.constant(kind);
  maxAxes_ = axisCounts[kind];
}

U32 Address::axes() const {
  return select(is(kind_, Kind::Line) | is(kind_, Kind::LineArray), 1, select<U32>(is(kind_, Kind::Volume), 3, 2));
}

Bool Address::isLayered() const { return kind_ >= std::to_underlying(Kind::Cube); }

void Address::skipGradients(bool narrow) {
  // There is a set for each of the two screen directions, and each set starts a new register.
  const bool packed = narrow || (narrow_ && lifter_->target().generation == target::Generation::Gfx9);
  gradientWords_ = (packed ? (axes() + 1) >> 1 : axes()) * 2;
}

U32 Address::word(unsigned index) const {
  if (index < registers_.size())
    return lifter_->read(registers_[index]);
  // On gfx9 the text shows too few registers, and those that this image does not need may not exist.
  isa::Operand later = registers_.back();
  later.index += index + 1 - registers_.size();
  const bool exists =
      lifter_->target().generation == target::Generation::Gfx9 && later.index < lifter_->machine().descriptor.vgprs;
  return exists ? lifter_->read(later) : lifter_->constant(0);
}

U32 Address::body(U32 index) const {
  const U32 place = gradientWords_ + (narrow_ ? index >> 1 : index);
  U32 value = lifter_->constant(0);
  for (unsigned i = 0; i < maxVariableWords; ++i)
    if (const Bool here = place == i; !lifter_->builder().region().isConstant(here.value, 0))
      value = select(here, word(taken_ + i), value);
  return narrow_ ? (value >> ((index & 1) * 16)) & 0xffff : value;
}

} // namespace drywave::lift::image
