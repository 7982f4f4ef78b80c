// An array is an image in device memory whose layout the program does not know. Here its rows lie one after another.
#pragma once

#include "hip/runtime.h"
#include "hip/texture/formats.h"

namespace drywave::hip {

/// What a program asks for. A height or depth of zero is an axis that the array lacks.
struct ArrayShape {
  static constexpr unsigned layered = 1, surface = 2, cubemap = 4, gather = 8;

  Extent size;
  device::TexelType texel;
  unsigned flags = 0;
};

/// HIP_ARRAY_DESCRIPTOR.
struct DriverArray2d {
  size_t width, height;
  DriverFormat format;
};

/// How hipArray and hipMipmappedArray begin. Programs read these fields.
struct ArrayHeader {
  ArrayHeader(const ArrayShape& shape, void* data);

  void* data;
  ChannelFormat channels;
  unsigned type = 0, width, height, depth;
};

/// hipArray, and what we keep after it.
struct Array : ArrayHeader {
  /// Refuses a shape that the device has no image for.
  Array(Runtime& runtime, Gpu& gpu, const ArrayShape& shape);

  DriverFormat format;
  bool isDriver = false;
  unsigned textureType = 0, flags;

  Gpu& gpu;
  device::Image image;
  Buffer buffer;

  ArrayShape shape() const { return {{width, height, depth}, image.texel, flags}; }
};

/// hipMipmappedArray, likewise.
struct MipmappedArray : ArrayHeader {
  unsigned firstLevel = 0, lastLevel, flags;
  DriverFormat format;

  std::vector<Array*> levels;
};

class Arrays {
public:
  explicit Arrays(Runtime& runtime) : runtime_(runtime) {}

  Array* create(const ArrayShape& shape);
  /// Each level is half as large as the one before, but has as many layers.
  MipmappedArray* create(const ArrayShape& shape, unsigned levels);
  /// Each waits for the device first.
  void destroy(const Array* array);
  void destroy(const MipmappedArray* array);

  Handles<Array> plain;
  Handles<MipmappedArray> mipmapped;

private:
  Runtime& runtime_;
};

/// Refuses a device without image instructions.
void requireImages(const Gpu& gpu, Status status = Status::NotSupported);

/// Refuses an image that no descriptor can describe.
device::TextureDescriptor checkedDescriptor(const Gpu& gpu, const device::Image& image,
                                            const device::Sampler& sampler = {});

/// A size that is too large for an image stays so.
inline uint32_t axisOf(size_t size) { return std::min<size_t>(size, UINT32_MAX); }

} // namespace drywave::hip
