// A texture reference is a variable that the host and the device each have a copy of. Binding one makes a texture
// object from its fields, puts that in it, and copies it to the device.
#include "hip/api/call.h"
#include "hip/api/transfer.h"
#include "hip/texture/objects.h"

namespace drywave::hip {

/// textureReference.
struct TextureReference {
  int normalized;
  unsigned readsAsFloat, filter;
  std::array<unsigned, 3> addressModes;
  ChannelFormat channels;
  int srgb;
  MipmapSampling mipmaps;
  void* object;
  unsigned channelCount;
  int channelType;

  ChannelFormat driverChannels() const { return channelFormatOf(texelOf(DriverFormat{channelType, channelCount})); }
};

namespace {

/// The host's copy of a reference in a module that the program has loaded itself.
struct ModuleReference : TextureReference {
  void* onDevice;
};

struct ModuleReferences : Handles<ModuleReference> {
  explicit ModuleReferences(Runtime& /*runtime*/) {}
};

void* deviceCopyOf(Runtime& runtime, const TextureReference& reference) {
  if (const auto loaded = runtime.part<ModuleReferences>().tryFind(static_cast<const ModuleReference*>(&reference)))
    return loaded->onDevice;
  return Registry::get().variable(runtime.gpu(), &reference).address;
}

template <typename Body>
Status withReference(TextureReference* reference, Body body) {
  return call([&](Runtime& runtime) {
    require(reference != nullptr);
    requireImages(runtime.gpu());
    if constexpr (std::is_invocable_v<Body, Runtime&>)
      body(runtime);
    else
      body();
  });
}

/// Null unbinds it, and kernels then read zeros.
void setObject(Runtime& runtime, TextureReference& reference, const TextureObject* object) {
  void* onDevice = deviceCopyOf(runtime, reference);
  TextureObjects& objects = runtime.part<TextureObjects>();
  const void* earlier = std::exchange(reference.object, object != nullptr ? objects.create(*object) : nullptr);
  transfer(runtime, checkedCopy(runtime, onDevice, &reference, sizeof reference, CopyKind::HostToDevice), {});
  objects.destroy(earlier);
}

void bind(Runtime& runtime, TextureReference& reference, const Resource& resource,
          std::optional<ResourceView> view = std::nullopt) {
  const Sampling sampling{reference.addressModes, reference.filter, reference.readsAsFloat, reference.srgb, {},
                          reference.normalized,   reference.mipmaps};
  const TextureObject object{resource, sampling, view};
  setObject(runtime, reference, &object);
}

/// The texture starts at the aligned address below, and the program is told how far that is.
void bindMemory(Runtime& runtime, TextureReference& reference, Resource resource, size_t* offset) {
  const size_t excess = reinterpret_cast<uintptr_t>(resource.start) % device::Image::alignment;
  require(excess == 0 || offset != nullptr);
  resource.start = static_cast<uint8_t*>(resource.start) - excess;
  resource.width += resource.type == ResourceType::Linear ? excess : excess / texelOf(resource.format).bytes();
  bind(runtime, reference, resource);
  tellIfAsked(offset, excess);
}

Status bindArray(TextureReference* reference, ResourceType type, void* array, const ChannelFormat* format) {
  return withReference(reference, [&](Runtime& runtime) {
    bind(runtime, *reference, {type, array}, ResourceView{viewFormatOf(texelOf(required(format)))});
  });
}

Status setArray(TextureReference* reference, ResourceType type, void* array, unsigned flags) {
  return withReference(reference, [&](Runtime& runtime) {
    constexpr unsigned overrideFormat = 1;
    require(flags == overrideFormat);
    bind(runtime, *reference, {type, array});
  });
}

Status tellBound(void** result, TextureReference* reference, ResourceType first, ResourceType last) {
  return withReference(reference, [&](Runtime& runtime) {
    const Resource resource = runtime.part<TextureObjects>().find(reference->object).resource;
    require(resource.type >= first && resource.type <= last);
    required(result) = resource.start;
  });
}

} // namespace

extern "C" {

Status hipGetTextureReference(TextureReference** result, TextureReference* symbol) {
  return withReference(symbol, [&] { required(result) = symbol; });
}

Status hipModuleGetTexRef(TextureReference** result, LoadedModule* module, const char* name) {
  return call([&](Runtime& runtime) {
    require(result != nullptr && name != nullptr && *name != 0);
    const std::shared_ptr<LoadedModule> loaded = runtime.modules.find(module);
    requireImages(*loaded->gpu);
    const std::optional<device::Global> global = loaded->module->findGlobal(name);
    require(global && global->size == sizeof(TextureReference), Status::NotFound);

    ModuleReferences& references = runtime.part<ModuleReferences>();
    for (const std::shared_ptr<ModuleReference>& known : references.all())
      if (known->onDevice == global->address) {
        *result = known.get();
        return;
      }
    constexpr unsigned clamp = std::to_underlying(device::AddressMode::Clamp);
    const TextureReference unbound{.readsAsFloat = 1, .addressModes = {clamp, clamp, clamp}};
    *result = references.add(std::make_shared<ModuleReference>(unbound, global->address));
  });
}

Status hipBindTexture(size_t* offset, TextureReference* reference, void* start, const ChannelFormat* format,
                      size_t size) {
  return withReference(reference, [&](Runtime& runtime) {
    // The default size means all that is left of the allocation.
    if (const std::optional<Buffer> buffer = runtime.allocations.find(start); buffer && size == UINT32_MAX)
      size = buffer->end() - reinterpret_cast<uint64_t>(start);
    bindMemory(runtime, *reference, {ResourceType::Linear, start, required(format), size}, offset);
  });
}

Status hipTexRefSetAddress(size_t* offset, TextureReference* reference, void* start, size_t size) {
  return withReference(reference, [&](Runtime& runtime) {
    bindMemory(runtime, *reference, {ResourceType::Linear, start, reference->driverChannels(), size}, offset);
  });
}

Status hipBindTexture2D(size_t* offset, TextureReference* reference, void* start, const ChannelFormat* format,
                        size_t width, size_t height, size_t pitch) {
  return withReference(reference, [&](Runtime& runtime) {
    bindMemory(runtime, *reference, {ResourceType::Pitched, start, required(format), width, height, pitch}, offset);
  });
}

Status hipTexRefSetAddress2D(TextureReference* reference, const DriverArray2d* shape, void* start, size_t pitch) {
  return withReference(reference, [&](Runtime& runtime) {
    const ChannelFormat format = channelFormatOf(texelOf(required(shape).format));
    bind(runtime, *reference, {ResourceType::Pitched, start, format, shape->width, shape->height, pitch});
  });
}

Status hipBindTextureToArray(TextureReference* reference, void* array, const ChannelFormat* format) {
  return bindArray(reference, ResourceType::Array, array, format);
}
Status hipBindTextureToMipmappedArray(TextureReference* reference, void* array, const ChannelFormat* format) {
  return bindArray(reference, ResourceType::MipmappedArray, array, format);
}
Status hipTexRefSetArray(TextureReference* reference, void* array, unsigned flags) {
  return setArray(reference, ResourceType::Array, array, flags);
}
Status hipTexRefSetMipmappedArray(TextureReference* reference, void* array, unsigned flags) {
  return setArray(reference, ResourceType::MipmappedArray, array, flags);
}

Status hipUnbindTexture(TextureReference* reference) {
  return withReference(reference, [&](Runtime& runtime) { setObject(runtime, *reference, nullptr); });
}

Status hipTexRefGetArray(void** array, TextureReference* reference) {
  return tellBound(array, reference, ResourceType::Array, ResourceType::Array);
}
Status hipTexRefGetMipMappedArray(void** array, TextureReference* reference) {
  return tellBound(array, reference, ResourceType::MipmappedArray, ResourceType::MipmappedArray);
}
Status hipTexRefGetAddress(void** start, TextureReference* reference) {
  return tellBound(start, reference, ResourceType::Linear, ResourceType::Pitched);
}

/// AMD's runtime always says zero.
Status hipGetTextureAlignmentOffset(size_t* offset, TextureReference* reference) {
  return withReference(reference, [&] { required(offset) = 0; });
}

Status hipTexRefSetFormat(TextureReference* reference, int channelType, unsigned channels) {
  return withReference(reference, [&] {
    reference->channelType = channelType;
    reference->channelCount = channels;
  });
}
Status hipTexRefGetFormat(int* channelType, unsigned* channels, TextureReference* reference) {
  return withReference(reference, [&] {
    required(channelType) = reference->channelType;
    required(channels) = reference->channelCount;
  });
}

Status hipTexRefSetAddressMode(TextureReference* reference, unsigned axis, unsigned mode) {
  return withReference(reference, [&] {
    require(axis < reference->addressModes.size());
    reference->addressModes[axis] = mode;
  });
}
Status hipTexRefGetAddressMode(unsigned* mode, TextureReference* reference, unsigned axis) {
  return withReference(reference, [&] {
    require(axis < reference->addressModes.size());
    required(mode) = reference->addressModes[axis];
  });
}

Status hipTexRefSetFlags(TextureReference* reference, unsigned flags) {
  return withReference(reference, [&] { SamplingFlags::apply(flags, *reference); });
}
Status hipTexRefGetFlags(unsigned* flags, TextureReference* reference) {
  return withReference(reference, [&] { required(flags) = SamplingFlags::of(*reference); });
}

Status hipTexRefSetFilterMode(TextureReference* reference, unsigned filter) {
  return withReference(reference, [&] { reference->filter = filter; });
}
Status hipTexRefGetFilterMode(unsigned* filter, TextureReference* reference) {
  return withReference(reference, [&] { required(filter) = reference->filter; });
}

Status hipTexRefSetMaxAnisotropy(TextureReference* reference, unsigned most) {
  return withReference(reference, [&] { reference->mipmaps.maxAnisotropy = most; });
}
Status hipTexRefGetMaxAnisotropy(unsigned* most, TextureReference* reference) {
  return withReference(reference, [&] { required(most) = reference->mipmaps.maxAnisotropy; });
}

Status hipTexRefSetMipmapFilterMode(TextureReference* reference, unsigned filter) {
  return withReference(reference, [&] { reference->mipmaps.filter = filter; });
}
Status hipTexRefGetMipmapFilterMode(unsigned* filter, TextureReference* reference) {
  return withReference(reference, [&] { required(filter) = reference->mipmaps.filter; });
}

Status hipTexRefSetMipmapLevelBias(TextureReference* reference, float bias) {
  return withReference(reference, [&] { reference->mipmaps.bias = bias; });
}
Status hipTexRefGetMipmapLevelBias(float* bias, TextureReference* reference) {
  return withReference(reference, [&] { required(bias) = reference->mipmaps.bias; });
}

Status hipTexRefSetMipmapLevelClamp(TextureReference* reference, float least, float most) {
  return withReference(reference, [&] {
    reference->mipmaps.leastLevel = least;
    reference->mipmaps.mostLevel = most;
  });
}
Status hipTexRefGetMipmapLevelClamp(float* least, float* most, TextureReference* reference) {
  return withReference(reference, [&] {
    required(least) = reference->mipmaps.leastLevel;
    required(most) = reference->mipmaps.mostLevel;
  });
}

} // extern "C"
} // namespace drywave::hip
