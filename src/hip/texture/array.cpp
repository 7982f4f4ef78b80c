#include "hip/texture/array.h"

#include "hip/free_buffer.h"

#include <bit>

namespace drywave::hip {
namespace {

using device::ImageShape;

bool isLayered(const ArrayShape& shape) { return (shape.flags & ArrayShape::layered) != 0; }

/// AMD's runtime has no cube maps.
ImageShape imageShapeOf(const ArrayShape& shape) {
  require((shape.flags & ~(ArrayShape::layered | ArrayShape::surface | ArrayShape::gather)) == 0);
  const auto [width, height, depth] = shape.size;
  require((shape.flags & ArrayShape::gather) == 0 || (height != 0 && depth == 0));
  if (depth == 0) {
    require(!isLayered(shape));
    return height == 0 ? ImageShape::Line : ImageShape::Plane;
  }
  if (isLayered(shape))
    return height == 0 ? ImageShape::LineArray : ImageShape::PlaneArray;
  require(height != 0);
  return ImageShape::Volume;
}

ArrayShape levelOf(ArrayShape shape, unsigned level) {
  const auto halve = [&](size_t& size) { size = std::max(size >> level, std::min<size_t>(size, 1)); };
  halve(shape.size.width);
  halve(shape.size.height);
  if (!isLayered(shape))
    halve(shape.size.depth);
  return shape;
}

} // namespace

void requireImages(const Gpu& gpu, Status status) {
  if (!gpu.target().has(target::Feature::Images))
    throw Refusal{status, fmt::format("{} has no image instructions, so it has no arrays, textures or surfaces",
                                      gpu.target().name)};
}

device::TextureDescriptor checkedDescriptor(const Gpu& gpu, const device::Image& image,
                                            const device::Sampler& sampler) {
  try {
    return device::describeTexture(gpu.target(), image, sampler);
  } catch (const Error& error) {
    throw Refusal{Status::InvalidValue, error.what()};
  }
}

ArrayHeader::ArrayHeader(const ArrayShape& shape, void* data)
    : data(data), channels(channelFormatOf(shape.texel)), width(axisOf(shape.size.width)),
      height(axisOf(shape.size.height)), depth(axisOf(shape.size.depth)) {}

Array::Array(Runtime& runtime, Gpu& gpu, const ArrayShape& shape)
    : ArrayHeader(shape, nullptr), format(driverFormatOf(shape.texel)), flags(shape.flags), gpu(gpu) {
  requireImages(gpu, Status::InvalidValue);
  image = device::Image{imageShapeOf(shape), shape.texel, {width, std::max(height, 1U), std::max(depth, 1U)}}.withPitch(
      gpu.target());
  checkedDescriptor(gpu, image);
  data = runtime.allocations.allocate(gpu, image.bytes(), {.name = Buffer::arrayName});
  buffer = *runtime.allocations.find(data);
  image.address = buffer.address;
}

Array* Arrays::create(const ArrayShape& shape) {
  runtime_.streams.checkUnsafeCall();
  return plain.add(std::make_shared<Array>(runtime_, runtime_.gpu(), shape));
}

MipmappedArray* Arrays::create(const ArrayShape& shape, unsigned levels) {
  const size_t longest = std::max({shape.size.width, shape.size.height, isLayered(shape) ? 0 : shape.size.depth});
  require(levels <= std::bit_width(longest));
  std::vector<Array*> arrays;
  try {
    for (unsigned level = 0; level < std::max(levels, 1U); ++level)
      arrays.push_back(create(levelOf(shape, level)));
  } catch (const Refusal&) {
    for (const Array* array : arrays)
      destroy(array);
    throw;
  }
  const auto last = static_cast<unsigned>(arrays.size() - 1);
  return mipmapped.add(std::make_shared<MipmappedArray>(
      MipmappedArray{{shape, arrays[0]->data}, 0, last, shape.flags, arrays[0]->format, arrays}));
}

void Arrays::destroy(const Array* array) {
  runtime_.streams.checkUnsafeCall();
  const std::shared_ptr<Array> owned = plain.remove(&required(array), Status::ContextIsDestroyed);
  runtime_.streams.synchronize(&owned->gpu);
  freeIfStillThere(runtime_.allocations, owned->buffer);
}

void Arrays::destroy(const MipmappedArray* array) {
  runtime_.streams.checkUnsafeCall();
  const std::shared_ptr<MipmappedArray> owned = mipmapped.remove(&required(array), Status::ContextIsDestroyed);
  for (const Array* level : owned->levels)
    if (plain.tryFind(level))
      destroy(level);
}

} // namespace drywave::hip
