// PTX reads and writes a surface's bytes, whatever its format, but image instructions convert. So they are given a
// descriptor of the same memory, whose texels are unsigned integers of the size of the access.
#pragma once

#include "base.h"
#include "images.h"
#include "warp.h"

namespace ptx {

/// As a power of two. Formats are numbered by rising size, and from gfx10 on those of sRGB follow.
__device__ inline U32 texelShift(ImageWords image) {
  constexpr U32 generation = imageFields().generation, firstOf64Bits = generation == 10 ? 62 : 48;
  const U32 format = imageFields().format.of(image) % (generation == 9 ? 64 : 512);
  const auto from = [&](U32 first) { return (first - 1 - format) >> 31; };
  if constexpr (generation == 9)
    return from(2) + from(4) + from(11) + from(13);
  return from(7) + from(20) + from(firstOf64Bits) + from(firstOf64Bits + 10) - 2 * from(firstOf64Bits + 16);
}

__device__ constexpr U32 unsignedFormat(U32 bytes) {
  constexpr U32 generation = imageFields().generation, firstOf64Bits = generation == 10 ? 62 : 48, uintOfGfx9 = 4 * 64;
  if (generation == 9)
    return uintOfGfx9 + (bytes <= 4 ? bytes : bytes == 8 ? 11 : 14);
  return bytes == 1 ? 5 : bytes == 2 ? 11 : bytes == 4 ? 20 : bytes == 8 ? firstOf64Bits : firstOf64Bits + 13;
}

/// Only a linear image can be cut into texels of another size, and only into as many as a descriptor can count.
template <Geometry geometry, U32 size>
__device__ ImageWords viewAsBytes(ImageWords image) {
  constexpr ImageFields fields = imageFields();
  constexpr U32 channelsInOrder = 07654;
  const U32 shift = texelShift(image), width = fields.width.of(image) + 1, pitch = fields.pitch.of(image) + 1;
  const bool hasPitch = (geometry == Geometry::Plane || fields.generation == 9) & (pitch >= width);
  const U32 rowBytes = (hasPitch ? pitch : width) << shift;
  const bool isFixed =
      (fields.tiling.of(image) != 0) | (rowBytes > size << fields.width.width) | (hasPitch & (rowBytes % size != 0));
  if (isFixed & (1u << shift != size) & !isBuffer(image))
    trap();
  fields.width.set(image, ((width << shift) - 1) / size);
  // Where a plane has no pitch, that field must stay below the new width.
  if constexpr (geometry == Geometry::Plane || fields.generation == 9)
    fields.pitch.set(image, (hasPitch & !isBuffer(image)) ? rowBytes / size - 1 : 0);
  fields.format.set(image, unsignedFormat(size));
  fields.swizzle.set(image, channelsInOrder);
  return image;
}

/// What an access outside the surface does.
enum class Outside { Trap, Clamp, Zero };

/// `index.x` counts units of which a row has `width`. Image instructions ignore what stays outside.
template <Geometry geometry, Outside outside>
__device__ Index confined(ImageWords image, Index index, U32 width) {
  constexpr bool isArray = geometry == Geometry::Lines || geometry == Geometry::Planes;
  const S32 lastRow = imageFields().height.of(image), lastSlice = imageFields().depth.of(image);
  const auto limit = [](S32 value, S32 last) {
    return __builtin_elementwise_max(__builtin_elementwise_min(value, last), 0);
  };
  const Index inside{limit(index.x, width - 1), limit(index.y, lastRow), limit(index.z, lastSlice),
                     isArray ? __builtin_elementwise_min(index.layer, U32(lastSlice)) : 0};
  if (outside == Outside::Clamp)
    return inside;
  const U32 moved = (inside.x ^ index.x) | (inside.y ^ index.y) | (inside.z ^ index.z) | (inside.layer ^ index.layer);
  if (outside == Outside::Trap && (moved != 0) & !isBuffer(image))
    trap();
  return {U32(index.x) < width ? index.x : -1, index.y, index.z, index.layer};
}

template <Geometry geometry, Outside outside, U32 size>
__device__ Index confinedBytes(ImageWords image, Index index) {
  index.x >>= __builtin_ctz(size);
  return confined<geometry, outside>(image, index, ((imageFields().width.of(image) + 1) << texelShift(image)) / size);
}

template <Geometry geometry>
__device__ Texel readImage(ImageWords image, Index index) {
  if constexpr (geometry == Geometry::Line)
    return loadLine(15, index.x, image, 0, 0);
  else if constexpr (geometry == Geometry::Plane)
    return loadPlane(15, index.x, index.y, image, 0, 0);
  else if constexpr (geometry == Geometry::Volume)
    return loadVolume(15, index.x, index.y, index.z, image, 0, 0);
  else if constexpr (geometry == Geometry::Lines)
    return loadLines(15, index.x, index.layer, image, 0, 0);
  else
    return loadPlanes(15, index.x, index.y, index.layer, image, 0, 0);
}

template <Geometry geometry>
__device__ void writeImage(ImageWords image, Index index, Texel texel) {
  if constexpr (geometry == Geometry::Line)
    storeLine(texel, 15, index.x, image, 0, 0);
  else if constexpr (geometry == Geometry::Plane)
    storePlane(texel, 15, index.x, index.y, image, 0, 0);
  else if constexpr (geometry == Geometry::Volume)
    storeVolume(texel, 15, index.x, index.y, index.z, image, 0, 0);
  else if constexpr (geometry == Geometry::Lines)
    storeLines(texel, 15, index.x, index.layer, image, 0, 0);
  else
    storePlanes(texel, 15, index.x, index.y, index.layer, image, 0, 0);
}

template <typename T>
__device__ Texel asTexel(T data) {
  Texel texel = {};
  __builtin_memcpy(&texel, &data, sizeof(T));
  return texel;
}

template <Geometry geometry, Outside outside, typename T>
__device__ T loadSurface(U64 handle, Index index) {
  const ImageWords image = imageOf(handle);
  const Texel texel = readImage<geometry>(viewAsBytes<geometry, sizeof(T)>(image),
                                          confinedBytes<geometry, outside, sizeof(T)>(image, index));
  T data;
  __builtin_memcpy(&data, &texel, sizeof(T));
  return data;
}

template <Geometry geometry, Outside outside, typename T>
__device__ void storeSurface(U64 handle, Index index, T data) {
  const ImageWords image = imageOf(handle);
  writeImage<geometry>(viewAsBytes<geometry, sizeof(T)>(image),
                       confinedBytes<geometry, outside, sizeof(T)>(image, index), asTexel(data));
}

/// Outside the surface a swap finds zero, as the first round expects.
template <Geometry geometry, Outside outside, Redux operation, typename T>
__device__ void reduceSurface(U64 handle, Index index, T value) {
  const ImageWords image = viewAsBytes<geometry, sizeof(T)>(imageOf(handle));
  const auto [x, y, z, layer] = confinedBytes<geometry, outside, sizeof(T)>(imageOf(handle), index);
  for (Unsigned<sizeof(T)> seen = 0;;) {
    const Unsigned<sizeof(T)> expected = seen, wanted = reduceTwo<operation, T>(expected, value);
    if constexpr (geometry == Geometry::Line)
      seen = swapInLine(wanted, expected, x, image, 0, 0);
    else if constexpr (geometry == Geometry::Plane)
      seen = swapInPlane(wanted, expected, x, y, image, 0, 0);
    else
      seen = swapInVolume(wanted, expected, x, y, z, image, 0, 0);
    if (seen == expected)
      return;
  }
}

/// Converts 32-bit channels to the surface's format. Here `index.x` counts texels.
template <Geometry geometry, Outside outside, typename T>
__device__ void storeFormatted(U64 handle, Index index, T channels) {
  const ImageWords image = imageOf(handle);
  writeImage<geometry>(image, confined<geometry, outside>(image, index, imageFields().width.of(image) + 1),
                       asTexel(channels));
}

} // namespace ptx
