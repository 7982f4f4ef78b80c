#include "device/texture.h"

#include "device/device.h"
#include "lift/image/fields.h"
#include "support/bits.h"
#include "support/error.h"

#include <cstring>

namespace drywave::device {
namespace {

using lift::image::Bits;
using lift::image::Fields;
using lift::image::fieldsOf;
using numerics::TexelNumber;
using target::Generation;
using Words = std::array<uint32_t, 8>;

static_assert(offsetof(TextureDescriptor, sampler) == 48);
static_assert(std::to_underlying(ImageShape::PlaneArray) == std::to_underlying(lift::image::Kind::PlaneArray));

void put(Words& words, Bits bits, uint64_t value) {
  for (unsigned bit = 0; bit < bits.width; ++bit)
    words[(bits.first + bit) / 32] |= (value >> bit & 1) << (bits.first + bit) % 32;
}

uint32_t formatCode(Generation generation, const TexelType& texel) {
  constexpr uint8_t layouts[3][3] = {{1, 3, 10}, {2, 5, 12}, {4, 11, 14}};
  const auto isOneTwoOrFour = [](unsigned count) { return count == 1 || count == 2 || count == 4; };
  if (texel.bits % 8 == 0 && isOneTwoOrFour(texel.bits / 8) && isOneTwoOrFour(texel.channels))
    for (uint32_t code = 0; code < 1U << fieldsOf(generation).format.width; ++code) {
      const auto format = numerics::TexelFormat::fromCode(lift::image::numberingOf(generation), code);
      if (format && format->layout == layouts[texel.bits / 16][texel.channels / 2] && format->number == texel.number)
        return code;
    }
  throw invalidInput("no texel format has {} such channels of {} bits", texel.channels, texel.bits);
}

/// A channel that the texel lacks reads as zero, except the fourth, which reads as one.
uint32_t swizzleOf(const TexelType& texel) {
  uint32_t selectors = 0;
  for (unsigned channel = 0; channel < 4; ++channel)
    selectors |= (channel < texel.channels ? 4 + channel : channel / 3) << 3 * channel;
  return selectors;
}

uint32_t hsaChannelType(const TexelType& texel) {
  const unsigned wider = texel.bits / 16;
  switch (texel.number) {
  case TexelNumber::Snorm:
    return wider;
  case TexelNumber::Sint:
    return 8 + wider;
  case TexelNumber::Uint:
    return 11 + wider;
  case TexelNumber::Float:
    return 13 + wider;
  default:
    return 2 + wider;
  }
}

uint32_t hsaChannelOrder(const TexelType& texel) { return std::array{1, 3, 8}[texel.channels / 2]; }

uint64_t paddedRowBytes(const target::Target& target, const Image& image) {
  return roundUp(uint64_t{image.size.x} * image.texel.bytes(), fieldsOf(target.generation).rowAlignment);
}

void checkSize(const target::Target& target, const Image& image) {
  const Dim3 size = image.size, most = largestImage(target, image.shape);
  if (size.volume() == 0 || size.x > most.x || size.y > most.y || size.z > most.z)
    throw invalidInput("an image of {} x {} x {} texels is empty, or beyond the {} x {} x {} that its shape allows",
                       size.x, size.y, size.z, most.x, most.y, most.z);
  if (image.shape == ImageShape::Cube && (size.x != size.y || size.z % 6 != 0))
    throw invalidInput("a cube needs six square layers");
}

void checkPlace(const target::Target& target, const Image& image) {
  const uint64_t pitch = image.rowBytes / image.texel.bytes();
  const bool fits = image.rowBytes % image.texel.bytes() == 0 && pitch >= image.size.x &&
                    pitch <= 1U << fieldsOf(target.generation).pitch.width;
  if (image.shape == ImageShape::Plane ? !fits : image.rowBytes != paddedRowBytes(target, image))
    throw invalidInput("the rows of this image cannot lie {} bytes apart", image.rowBytes);
  if (image.address % Image::alignment != 0)
    throw invalidInput("an image must start at a multiple of {} bytes", Image::alignment);
}

Words describeImage(const target::Target& target, const Image& image, uint32_t format) {
  checkPlace(target, image);
  const Fields& fields = fieldsOf(target.generation);
  Words words{};
  put(words, {0, 40}, image.address >> 8);
  put(words, fields.format, format);
  put(words, fields.width, image.size.x - 1);
  put(words, fields.height, image.size.y - 1);
  put(words, fields.depth, image.size.z - 1);
  put(words, Fields::swizzle, swizzleOf(image.texel));
  put(words, Fields::type, 8 + std::to_underlying(image.shape));
  if (image.shape == ImageShape::Plane || target.generation == Generation::Gfx9)
    put(words, fields.pitch, image.rowBytes / image.texel.bytes() - 1);
  return words;
}

/// A structured buffer, whose records are texels.
Words describeBuffer(const target::Target& target, const Image& image, uint32_t format) {
  if (image.texel.number == TexelNumber::Srgb)
    throw invalidInput("a buffer cannot hold sRGB texels");
  Words words{};
  put(words, {0, 48}, image.address);
  put(words, {48, 14}, image.texel.bytes());
  put(words, {64, 32}, image.size.x);
  put(words, Fields::swizzle, swizzleOf(image.texel));
  put(words, {108, 7}, target.generation == Generation::Gfx9 ? format / 64 | format % 64 << 3 : format);
  return words;
}

std::array<uint32_t, 4> describeSampler(const Sampler& sampler) {
  constexpr std::array clampModes{0, 2, 1, 6};
  Words words{};
  for (unsigned axis = 0; axis < 3; ++axis)
    put(words, {3 * axis, 3}, clampModes[std::to_underlying(sampler.addressModes[axis])]);
  put(words, {15, 1}, !sampler.normalized);
  put(words, {27, 1}, sampler.truncates);
  for (const Bits filter : {Bits{84, 2}, Bits{86, 2}}) // For magnifying and for minifying.
    put(words, filter, sampler.linear);
  return {words[0], words[1], words[2], words[3]};
}

template <typename Action>
void forEachRow(const Image& image, Action action) {
  const size_t bytes = size_t{image.size.x} * image.texel.bytes();
  for (uint32_t z = 0; z < image.size.z; ++z)
    for (uint32_t y = 0; y < image.size.y; ++y)
      action(image.row(y, z), (size_t{z} * image.size.y + y) * bytes, bytes);
}

} // namespace

Image Image::withPitch(const target::Target& target) const {
  Image image = *this;
  if (rowBytes == 0)
    image.rowBytes = paddedRowBytes(target, image);
  return image;
}

uint64_t Image::sliceBytes() const { return roundUp(rowBytes * size.y, Fields::sliceAlignment); }

Dim3 largestImage(const target::Target& target, ImageShape shape) {
  const Fields& fields = fieldsOf(target.generation);
  const uint32_t side = 1U << fields.width.width, layers = 1U << fields.firstLayer.width;
  switch (shape) {
  case ImageShape::Buffer:
    return {1U << 27};
  case ImageShape::Line:
    return {side};
  case ImageShape::LineArray:
    return {side, 1, layers};
  case ImageShape::Plane:
    return {side, side};
  default:
    return {side, side, layers};
  }
}

TextureDescriptor describeTexture(const target::Target& target, const Image& image, const Sampler& sampler) {
  if (!target.has(target::Feature::Images))
    throw unsupported("{} has no image instructions, so it has no textures or surfaces", target.name);
  const uint32_t format = formatCode(target.generation, image.texel);
  checkSize(target, image);
  const auto describe = image.shape == ImageShape::Buffer ? describeBuffer : describeImage;
  return {.image = describe(target, image.withPitch(target), format),
          .channelType = hsaChannelType(image.texel),
          .channelOrder = hsaChannelOrder(image.texel),
          .width = image.size.x,
          .sampler = describeSampler(sampler)};
}

Texture::Texture(Device& device, const Image& image, const Sampler& sampler, const std::string& name)
    : device_(device), image_(image.withPitch(*device.target().target)) {
  const target::Target& target = *device.target().target;
  image_.address = 0;
  describeTexture(target, image_, sampler); // Its refusals come before any memory is taken.

  image_.address = reinterpret_cast<uint64_t>(device.memory().allocate(image_.bytes(), {.name = name}));
  descriptor_ = device.memory().allocate(
      sizeof(TextureDescriptor), {.kind = MemoryKind::Runtime, .writable = false, .name = "the descriptor of " + name});
  if (image_.address == 0 || descriptor_ == nullptr) {
    release();
    throw invalidInput("the device has no room for the {} bytes of {}", image_.bytes(), name);
  }
  new (descriptor_) TextureDescriptor(describeTexture(target, image_, sampler));
}

Texture::~Texture() { release(); }

void Texture::release() {
  device_.memory().free(image_.row(0, 0));
  device_.memory().free(descriptor_);
}

void Texture::write(ByteView texels) {
  if (texels.size() != image_.packedBytes())
    throw invalidInput("the image holds {} bytes, not {}", image_.packedBytes(), texels.size());
  const Memory::Stay stay = Memory::bringHome(image_.row(0, 0));
  forEachRow(image_, [&](uint8_t* row, size_t offset, size_t bytes) { std::memcpy(row, &texels[offset], bytes); });
}

Bytes Texture::read() const {
  Bytes texels(image_.packedBytes());
  const Memory::Stay stay = Memory::bringHome(image_.row(0, 0));
  forEachRow(image_, [&](uint8_t* row, size_t offset, size_t bytes) { std::memcpy(&texels[offset], row, bytes); });
  return texels;
}

} // namespace drywave::device
