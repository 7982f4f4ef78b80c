#include "lift/image/descriptor.h"

namespace drywave::lift::image {
namespace {

using target::Generation;

const Fields& fieldsOf(const Lifter& lifter) { return image::fieldsOf(lifter.target().generation); }

U32 read(const Dwords& words, Bits bits) {
  const unsigned word = bits.first / 32, shift = bits.first % 32;
  if (shift + bits.width <= 32)
    return field(words[word], shift, bits.width);
  return field(low(pack(words[word], words[word + 1]) >> shift), 0, bits.width);
}

Dwords readWords(Lifter& lifter, const isa::Operand& descriptor) {
  if (descriptor.dwords != 8)
    throw unsupported("image descriptors of 128 bits are not implemented");
  return lifter.readDwords(descriptor);
}

template <typename T>
T alignedUp(T value, uint64_t alignment) {
  return (value + (alignment - 1)) & ~(alignment - 1);
}

} // namespace

Image::Image(Lifter& lifter, const isa::Operand& descriptor)
    : words(readWords(lifter, descriptor)), format(lifter, read(words, fieldsOf(lifter).format)), swizzle{words[3]},
      bound(read(words, Fields::type) != 0), kind(read(words, Fields::type) - 8) {
  const Fields& fields = fieldsOf(lifter);
  width = read(words, fields.width) + 1;
  height = read(words, fields.height) + 1;
  firstLevel = read(words, fields.firstLevel);
  lastLevel = read(words, fields.lastLevel);
  borderSwizzle = read(words, fields.borderSwizzle);

  const Bool flat = is(kind, Kind::Line) | is(kind, Kind::Plane) | is(kind, Kind::Multisampled);
  firstLayer = select(flat | is(kind, Kind::Volume), 0, read(words, fields.firstLayer));
  const U32 end = read(words, fields.depth) + 1;
  depth = select(flat, 1, end - min(end, firstLayer));

  const U32 pitch = read(words, fields.pitch) + 1;
  const Bool hasPitch = (flat | (lifter.target().generation == Generation::Gfx9)) & (pitch >= width);
  rowBytes = select(hasPitch, pitch * format.bytes(), alignedUp(width * format.bytes(), fields.rowAlignment));
  sliceBytes = alignedUp(widen(rowBytes) * widen(height), Fields::sliceAlignment);
}

void Image::requirePlainLayout(Lifter& lifter) const {
  const Bool used = bound & !lifter.exec().empty();
  lifter.stopIf(used & (read(words, Fields::type) < 8), invalidInput("the descriptor is not that of an image"));
  lifter.stopIf(used & (kind >= std::to_underlying(Kind::Multisampled)),
                unsupported("multisampled images are not implemented"));
  lifter.stopIf(used & (read(words, Fields::tiling) != 0),
                unsupported("tiled images are not implemented, only linear ones"));
  lifter.stopIf(used & (lastLevel != 0), unsupported("mipmapped images are not implemented"));
  lifter.stopIf(used & (read(words, Fields::compression) != 0),
                unsupported("images with colour compression are not implemented"));
  lifter.stopIf(used & (format.bytes() == 0),
                unsupported("block-compressed, depth, video and shared-exponent formats are not implemented"));
}

Bool Image::contains(const Position& position) const {
  return bound & (position.x < width) & (position.y < height) & (position.z < depth);
}

U64 Image::addressOf(const Position& position) const {
  const U64 base = pack(words[0], words[1] & 0xff) << 8;
  return base + (widen(position.z + firstLayer) * sliceBytes) + (widen(position.y) * widen(rowBytes)) +
         widen(position.x * format.bytes());
}

} // namespace drywave::lift::image
