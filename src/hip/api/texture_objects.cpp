#include "hip/api/call.h"
#include "hip/texture/objects.h"

namespace drywave::hip {

using DriverResource = ResourceOf<DriverFormat>;

/// The start of HIP_TEXTURE_DESC.
struct DriverSampling {
  std::array<unsigned, 3> addressModes;
  unsigned filter, flags;
  MipmapSampling mipmaps;
  std::array<float, 4> borderColour;
};

namespace {

template <typename To, typename From>
ResourceOf<To> converted(const ResourceOf<From>& from, To (*formatOf)(const device::TexelType&)) {
  const bool hasFormat = from.type == ResourceType::Linear || from.type == ResourceType::Pitched;
  return {from.type,  from.start,  hasFormat ? formatOf(texelOf(from.format)) : To(),
          from.width, from.height, from.pitch};
}

Sampling converted(const DriverSampling& from) {
  Sampling sampling{.addressModes = from.addressModes,
                    .filter = from.filter,
                    .borderColour = from.borderColour,
                    .mipmaps = from.mipmaps};
  SamplingFlags::apply(from.flags, sampling);
  return sampling;
}

void create(Runtime& runtime, void** handle, const Resource& resource, const Sampling& sampling,
            const ResourceView* view) {
  require(handle != nullptr);
  *handle = runtime.part<TextureObjects>().create(
      {resource, sampling, view != nullptr ? std::optional(*view) : std::nullopt});
}

template <typename Body>
Status describe(const void* handle, Body body) {
  return call([&](Runtime& runtime) { body(runtime.part<TextureObjects>().find(handle)); });
}

} // namespace

extern "C" {

Status hipCreateTextureObject(void** handle, const Resource* resource, const Sampling* sampling,
                              const ResourceView* view) {
  return call([&](Runtime& runtime) {
    requireImages(runtime.gpu());
    create(runtime, handle, required(resource), required(sampling), view);
  });
}

Status hipTexObjectCreate(void** handle, const DriverResource* resource, const DriverSampling* sampling,
                          const ResourceView* view) {
  return call([&](Runtime& runtime) {
    create(runtime, handle, converted(required(resource), channelFormatOf), converted(required(sampling)), view);
  });
}

Status hipCreateSurfaceObject(void** handle, const Resource* resource) {
  return call([&](Runtime& runtime) {
    requireImages(runtime.gpu());
    require(required(resource).type == ResourceType::Array);
    const unsigned flags =
        runtime.part<Arrays>().plain.find(static_cast<const Array*>(resource->start), Status::InvalidValue)->flags;
    require(flags == 0 || (flags & ArrayShape::surface) != 0);
    create(runtime, handle, *resource, {}, nullptr);
  });
}

Status hipDestroyTextureObject(void* handle) {
  return call([&](Runtime& runtime) { runtime.part<TextureObjects>().destroy(handle); });
}

Status hipGetTextureObjectResourceDesc(Resource* resource, const void* handle) {
  return describe(handle, [&](const TextureObject& object) { required(resource) = object.resource; });
}

Status hipTexObjectGetResourceDesc(DriverResource* resource, const void* handle) {
  return describe(
      handle, [&](const TextureObject& object) { required(resource) = converted(object.resource, driverFormatOf); });
}

Status hipGetTextureObjectTextureDesc(Sampling* sampling, const void* handle) {
  return describe(handle, [&](const TextureObject& object) { required(sampling) = object.sampling; });
}

Status hipTexObjectGetTextureDesc(DriverSampling* sampling, const void* handle) {
  return describe(handle, [&](const TextureObject& object) {
    const Sampling& from = object.sampling;
    required(sampling) = {from.addressModes, from.filter, SamplingFlags::of(from), from.mipmaps, from.borderColour};
  });
}

Status hipGetTextureObjectResourceViewDesc(ResourceView* view, const void* handle) {
  return describe(
      handle, [&](const TextureObject& object) { required(view) = object.view.value_or(ResourceView{0, {0, 0, 0}}); });
}

Status hipDeviceGetTexture1DLinearMaxWidth(size_t* width, const ChannelFormat* format, int device) {
  return call([&](Runtime& runtime) {
    const Gpu& gpu = runtime.gpus[device];
    requireImages(gpu);
    texelOf(required(format));
    required(width) = largestImage(gpu.target(), device::ImageShape::Buffer).x;
  });
}

} // extern "C"
} // namespace drywave::hip
