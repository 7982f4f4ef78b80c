#include "hip/api/call.h"
#include "hip/texture/array.h"

namespace drywave::hip {

/// HIP_ARRAY3D_DESCRIPTOR.
struct DriverArray3d {
  Extent size;
  DriverFormat format;
  unsigned flags;

  ArrayShape shape() const { return {size, texelOf(format), flags}; }
};

namespace {

template <typename Kind>
Status destroy(const Kind* array) {
  return call([&](Runtime& runtime) { runtime.part<Arrays>().destroy(array); });
}

template <typename Body>
Status describe(const Array* array, Body body) {
  return call([&](Runtime& runtime) { body(*runtime.part<Arrays>().plain.find(array)); });
}

} // namespace

extern "C" {

Status hipMalloc3DArray(Array** array, const ChannelFormat* format, Extent size, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(array != nullptr);
    *array = runtime.part<Arrays>().create({size, texelOf(required(format)), flags});
  });
}

Status hipMallocArray(Array** array, const ChannelFormat* format, size_t width, size_t height, unsigned flags) {
  return hipMalloc3DArray(array, format, {width, height, 0}, flags);
}

Status hipArray3DCreate(Array** array, const DriverArray3d* description) {
  return call([&](Runtime& runtime) {
    require(array != nullptr);
    *array = runtime.part<Arrays>().create(required(description).shape());
    (*array)->isDriver = true;
  });
}

Status hipArrayCreate(Array** array, const DriverArray2d* description) {
  if (description == nullptr)
    return hipArray3DCreate(array, nullptr);
  const DriverArray3d flat{{description->width, description->height, 0}, description->format, 0};
  return hipArray3DCreate(array, &flat);
}

Status hipMallocMipmappedArray(MipmappedArray** array, const ChannelFormat* format, Extent size, unsigned levels,
                               unsigned flags) {
  return call([&](Runtime& runtime) {
    require(array != nullptr);
    *array = runtime.part<Arrays>().create({size, texelOf(required(format)), flags}, levels);
  });
}

Status hipMipmappedArrayCreate(MipmappedArray** array, const DriverArray3d* description, unsigned levels) {
  return call([&](Runtime& runtime) {
    require(array != nullptr);
    *array = runtime.part<Arrays>().create(required(description).shape(), levels);
  });
}

Status hipFreeArray(Array* array) { return destroy(array); }
Status hipFreeMipmappedArray(MipmappedArray* array) { return destroy(array); }

Status hipGetMipmappedArrayLevel(Array** result, const MipmappedArray* handle, unsigned level) {
  return call([&](Runtime& runtime) {
    require(result != nullptr);
    const std::shared_ptr<MipmappedArray> array = runtime.part<Arrays>().mipmapped.find(handle);
    require(level < array->levels.size());
    *result = array->levels[level];
  });
}

Status hipGetChannelDesc(ChannelFormat* format, const Array* handle) {
  return describe(handle, [&](const Array& array) { required(format) = array.channels; });
}

Status hipArrayGetInfo(ChannelFormat* format, Extent* size, unsigned* flags, const Array* handle) {
  return describe(handle, [&](const Array& array) {
    tellIfAsked(format, array.channels);
    tellIfAsked(size, array.shape().size);
    tellIfAsked(flags, array.flags);
  });
}

Status hipArrayGetDescriptor(DriverArray2d* description, const Array* handle) {
  return describe(handle,
                  [&](const Array& array) { required(description) = {array.width, array.height, array.format}; });
}

Status hipArray3DGetDescriptor(DriverArray3d* description, const Array* handle) {
  return describe(handle,
                  [&](const Array& array) { required(description) = {array.shape().size, array.format, array.flags}; });
}

} // extern "C"
} // namespace drywave::hip
