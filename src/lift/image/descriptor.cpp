// An image is described by eight SGPRs. Their fields moved with each generation, but kept their meaning. Sizes are
// stored less one, and the field for a volume's depth doubles as an array's last layer and as a plane's row pitch.
#include "lift/image/descriptor.h"

namespace drywave::lift::image {
namespace {

using target::Generation;

/// Bits of the descriptor, counted across its words.
struct Bits {
  unsigned first = 0, width = 0;
};

struct Layout {
  Bits format, width, height, firstLevel, lastLevel, depth, pitch, firstLayer, borderSwizzle;
  unsigned rowAlignment = 256; ///< In bytes, where the descriptor gives no pitch.
};

constexpr Layout gfx9{{52, 10}, {64, 14}, {78, 14}, {108, 4}, {112, 4}, {128, 13}, {141, 16}, {160, 13}, {157, 3}};
constexpr Layout gfx10{{52, 9}, {62, 14}, {78, 14}, {108, 4}, {112, 4}, {128, 13}, {128, 14}, {144, 13}, {121, 3}};
constexpr Layout gfx11{{52, 8}, {62, 14}, {78, 14}, {108, 4}, {112, 4}, {128, 13}, {128, 14}, {144, 13}, {121, 3}};
constexpr Layout gfx12{{49, 8}, {62, 16}, {78, 16}, {57, 5}, {111, 5}, {128, 14}, {128, 16}, {144, 13}, {121, 3}, 128};

constexpr Bits tiling{116, 5}, type{124, 4}, compression{213, 1};
constexpr unsigned sliceAlignment = 256;

const Layout& layoutOf(const Lifter& lifter) {
  constexpr std::array layouts{&gfx9, &gfx10, &gfx11, &gfx12};
  return *layouts[std::to_underlying(std::min(lifter.target().generation, Generation::Gfx12))];
}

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
    : words(readWords(lifter, descriptor)), format(lifter, read(words, layoutOf(lifter).format)), swizzle{words[3]},
      bound(read(words, type) != 0), kind(read(words, type) - 8) {
  const Layout& layout = layoutOf(lifter);
  width = read(words, layout.width) + 1;
  height = read(words, layout.height) + 1;
  firstLevel = read(words, layout.firstLevel);
  lastLevel = read(words, layout.lastLevel);
  borderSwizzle = read(words, layout.borderSwizzle);

  const Bool flat = is(kind, Kind::Line) | is(kind, Kind::Plane) | is(kind, Kind::Multisampled);
  firstLayer = select(flat | is(kind, Kind::Volume), 0, read(words, layout.firstLayer));
  const U32 end = read(words, layout.depth) + 1;
  depth = select(flat, 1, end - min(end, firstLayer));

  const U32 pitch = read(words, layout.pitch) + 1;
  const Bool hasPitch = (flat | (lifter.target().generation == Generation::Gfx9)) & (pitch >= width);
  rowBytes = select(hasPitch, pitch * format.bytes(), alignedUp(width * format.bytes(), layout.rowAlignment));
  sliceBytes = alignedUp(widen(rowBytes) * widen(height), sliceAlignment);
}

void Image::requirePlainLayout(Lifter& lifter) const {
  const Bool used = bound & !lifter.exec().empty();
  lifter.stopIf(used & (read(words, type) < 8), invalidInput("the descriptor is not that of an image"));
  lifter.stopIf(used & (kind >= std::to_underlying(Kind::Multisampled)),
                unsupported("multisampled images are not implemented"));
  lifter.stopIf(used & (read(words, tiling) != 0), unsupported("tiled images are not implemented, only linear ones"));
  lifter.stopIf(used & (lastLevel != 0), unsupported("mipmapped images are not implemented"));
  lifter.stopIf(used & (read(words, compression) != 0),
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
