// Texture and surface objects. A program holds each as the address of its descriptor, which is what kernels read.
#pragma once

#include "hip/texture/array.h"

namespace drywave::hip {

enum class ResourceType : unsigned { Array, MipmappedArray, Linear, Pitched };

/// hipResourceDesc, or with the driver's format, the start of HIP_RESOURCE_DESC. Arrays use only the first two fields.
template <typename Format>
struct ResourceOf {
  ResourceType type;
  void* start; ///< Or the array.
  Format format;
  size_t width; ///< In bytes for linear memory, and in texels for pitched.
  size_t height, pitch;
};
using Resource = ResourceOf<ChannelFormat>;

/// The fields that every description of sampling has, in this order.
struct MipmapSampling {
  unsigned maxAnisotropy;
  unsigned filter;
  float bias, leastLevel, mostLevel;
};

/// hipTextureDesc.
struct Sampling {
  std::array<unsigned, 3> addressModes;
  unsigned filter;
  unsigned readsAsFloat;
  int srgb;
  std::array<float, 4> borderColour;
  int normalized;
  MipmapSampling mipmaps;
};

/// hipResourceViewDesc, and the start of HIP_RESOURCE_VIEW_DESC.
struct ResourceView {
  int format;
  Extent size;
  unsigned firstLevel, lastLevel, firstLayer, lastLayer;
};

/// A surface has only a resource.
struct TextureObject {
  Resource resource;
  Sampling sampling{};
  std::optional<ResourceView> view;
};

class TextureObjects {
public:
  explicit TextureObjects(Runtime& runtime) : runtime_(runtime) {}

  void* create(const TextureObject& object);
  /// Waits for the device first. Null is no object, and no error.
  void destroy(const void* handle);
  TextureObject find(const void* handle) const;

private:
  struct Entry {
    TextureObject object;
    Buffer descriptor;
  };

  device::Image imageOf(const TextureObject& object) const;

  Runtime& runtime_;
  mutable ForkSafeMutex mutex_;
  std::map<const void*, Entry> entries_;
};

/// How the driver API gives a Sampling's three switches: as HIP_TRSF flags.
struct SamplingFlags {
  static constexpr unsigned readAsInteger = 1, normalizedCoordinates = 2, gammaEncoded = 16;

  template <typename T>
  static unsigned of(const T& sampling) {
    return (sampling.readsAsFloat ? 0 : readAsInteger) | (sampling.normalized ? normalizedCoordinates : 0) |
           (sampling.srgb ? gammaEncoded : 0);
  }

  template <typename T>
  static void apply(unsigned flags, T& sampling) {
    sampling.readsAsFloat = (flags & readAsInteger) == 0;
    sampling.normalized = (flags & normalizedCoordinates) != 0;
    sampling.srgb = (flags & gammaEncoded) != 0;
  }
};

} // namespace drywave::hip
