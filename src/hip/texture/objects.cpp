#include "hip/texture/objects.h"

#include "hip/free_buffer.h"
#include "hip/reporting.h"

namespace drywave::hip {
namespace {

using device::AddressMode;
using device::ImageShape;
using numerics::TexelNumber;

bool isArray(const Resource& resource) { return resource.type <= ResourceType::MipmappedArray; }

/// Integers of 32 bits are never read as floats.
device::TexelType asRead(device::TexelType texel, const Sampling& sampling) {
  if (sampling.readsAsFloat == 0 || texel.number == TexelNumber::Float || texel.bits == 32)
    return texel;
  if (sampling.srgb != 0 && texel == device::TexelType{4, 8, TexelNumber::Uint})
    texel.number = TexelNumber::Srgb;
  else
    texel.number = texel.number == TexelNumber::Uint ? TexelNumber::Unorm : TexelNumber::Snorm;
  return texel;
}

/// As in AMD's runtime, the border colour is ignored, and only normalized coordinates wrap or mirror.
device::Sampler samplerOf(const Sampling& sampling) {
  require(sampling.filter <= 1);
  require(sampling.mipmaps.maxAnisotropy == 0 && sampling.mipmaps.bias == 0, Status::NotSupported);
  device::Sampler sampler{.linear = sampling.filter != 0, .normalized = sampling.normalized != 0};
  for (size_t axis = 0; axis < sampler.addressModes.size(); ++axis) {
    // Programs leave the modes of the axes that they lack unset, so one that is no mode is no error.
    const unsigned mode = sampling.addressModes[axis], border = std::to_underlying(AddressMode::Border);
    if (mode == border || (mode < border && sampler.normalized))
      sampler.addressModes[axis] = static_cast<AddressMode>(mode);
  }
  return sampler;
}

device::Image imageInMemory(const Allocations& allocations, const Resource& resource) {
  const auto address = reinterpret_cast<uint64_t>(resource.start);
  const std::optional<Buffer> buffer = allocations.find(resource.start);
  require(buffer && address % device::Image::alignment == 0);
  const device::TexelType texel = texelOf(resource.format);
  if (resource.type == ResourceType::Linear) {
    require(buffer->holds(resource.start, resource.width));
    return {ImageShape::Buffer, texel, {axisOf(resource.width / texel.bytes())}, 0, address};
  }
  require(resource.type == ResourceType::Pitched && resource.pitch != 0 && resource.pitch <= INT32_MAX &&
          resource.pitch % device::Image::alignment == 0);
  const Dim3 size{axisOf(resource.width), axisOf(resource.height)};
  require(size.y != 0 && buffer->holds(resource.start, (size.y - 1) * resource.pitch + size_t{size.x} * texel.bytes()));
  return {ImageShape::Plane, texel, size, resource.pitch, address};
}

} // namespace

device::Image TextureObjects::imageOf(const TextureObject& object) const {
  const Resource& resource = object.resource;
  require(isArray(resource) || !object.view);
  if (!isArray(resource))
    return imageInMemory(runtime_.allocations, resource);

  const Arrays& arrays = runtime_.part<Arrays>();
  const auto* array = static_cast<const Array*>(resource.start);
  if (resource.type == ResourceType::MipmappedArray) {
    const auto mipmapped = arrays.mipmapped.find(static_cast<MipmappedArray*>(resource.start), Status::InvalidValue);
    require(object.sampling.normalized != 0);
    if (mipmapped->levels.size() > 1) {
      reportUnsupported("a texture with several mipmap levels");
      throw Refusal{Status::NotSupported};
    }
    array = mipmapped->levels.front();
  }

  device::Image image = arrays.plain.find(array, Status::InvalidValue)->image;
  if (object.view && object.view->format != 0) { // Only its format counts, as in AMD's runtime.
    const device::TexelType viewed = texelOfView(object.view->format);
    require(viewed.bytes() == image.texel.bytes());
    image.texel = viewed;
  }
  return image;
}

void* TextureObjects::create(const TextureObject& object) {
  Gpu& gpu = runtime_.gpu();
  requireImages(gpu);
  device::Image image = imageOf(object);
  image.texel = asRead(image.texel, object.sampling);
  const device::Sampler sampler = image.shape == ImageShape::Buffer ? device::Sampler() : samplerOf(object.sampling);
  if (image.shape == ImageShape::Volume && sampler.linear && gpu.target().matrixUnit == target::MatrixUnit::Cdna2)
    throw Refusal{Status::NotSupported,
                  fmt::format("{} cannot filter textures of three dimensions", gpu.target().name)};

  const device::TextureDescriptor descriptor = checkedDescriptor(gpu, image, sampler);
  void* handle = runtime_.allocations.allocate(
      gpu, sizeof descriptor, {.kind = device::MemoryKind::Host, .writable = false, .name = "a texture object"});
  new (handle) device::TextureDescriptor(descriptor);
  const Entry entry{object, *runtime_.allocations.find(handle)};

  const std::lock_guard lock(mutex_);
  entries_.insert_or_assign(handle, entry);
  return handle;
}

void TextureObjects::destroy(const void* handle) {
  if (handle == nullptr)
    return;
  std::unique_lock lock(mutex_);
  const auto entry = entries_.extract(handle);
  lock.unlock();
  require(!entry.empty());
  runtime_.streams.synchronize(&runtime_.gpus[entry.mapped().descriptor.device]);
  freeIfStillThere(runtime_.allocations, entry.mapped().descriptor);
}

TextureObject TextureObjects::find(const void* handle) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(handle);
  require(found != entries_.end());
  return found->second.object;
}

} // namespace drywave::hip
