// Textures and surfaces. A handle is HIP's: the address of an image's descriptor, with a sampler's at byte 48. A null
// handle stands for descriptors of zeros, which read as zeros and take no writes.
#pragma once

#include "base.h"
#include "image_instructions.h"

namespace ptx {

/// In the order of a descriptor's types, which start at 8. Lines and Planes are arrays.
enum class Geometry { Line, Plane, Volume, Cube, Lines, Planes };

template <typename Descriptor>
__device__ Descriptor descriptorAt(U64 handle, S32 offset) {
  alignas(64) static constexpr U32 zeros[16] = {};
  using Aligned = Bytes<sizeof(Descriptor), 4>;
  return as<Descriptor>(load<Aligned>(at<Constant>(handle == 0 ? (U64)zeros : handle, offset)));
}

__device__ inline ImageWords imageOf(U64 handle) { return descriptorAt<ImageWords>(handle, 0); }

__device__ inline SamplerWords samplerOf(U64 handle) { return descriptorAt<SamplerWords>(handle, 48); }

/// Bits of an image's descriptor, counted across its words.
struct ImageField {
  U32 first, width;

  __device__ U64 mask() const { return ((1ul << width) - 1) << first % 32; }
  __device__ U64 around(ImageWords image) const { return U64(image[first / 32 + 1]) << 32 | image[first / 32]; }
  __device__ U32 of(ImageWords image) const { return (around(image) & mask()) >> first % 32; }
  __device__ void set(ImageWords& image, U64 value) const {
    const U64 words = (around(image) & ~mask()) | value << first % 32;
    image[first / 32] = words;
    image[first / 32 + 1] = words >> 32;
  }
};

struct ImageFields {
  U32 generation;
  ImageField format, width, height, depth, pitch, firstLevel, lastLevel;
  ImageField swizzle{96, 12}, tiling{116, 5}, type{124, 4};
};

__device__ constexpr ImageFields imageFields() {
#if defined(__GFX9__)
  return {9, {52, 10}, {64, 14}, {78, 14}, {128, 13}, {141, 16}, {108, 4}, {112, 4}};
#elif defined(__GFX10__)
  return {10, {52, 9}, {62, 14}, {78, 14}, {128, 13}, {128, 14}, {108, 4}, {112, 4}};
#elif defined(__GFX11__)
  return {11, {52, 8}, {62, 14}, {78, 14}, {128, 13}, {128, 14}, {108, 4}, {112, 4}};
#else
  return {12, {49, 8}, {62, 16}, {78, 16}, {128, 14}, {128, 16}, {57, 5}, {111, 5}};
#endif
}

__device__ inline bool isImageOf(ImageWords image, Geometry geometry) {
  return imageFields().type.of(image) == 8 + U32(geometry);
}

/// Linear memory is bound as a buffer, whose descriptor has the first four words.
__device__ inline bool isBuffer(ImageWords image) { return imageFields().type.of(image) < 8; }

enum class Query {
  Width,
  Height,
  Depth,
  ArraySize,
  NumMipmapLevels,
  NumSamples,
  MemoryLayout,
  NormalizedCoords,
  FilterMode,
  AddrMode0,
  AddrMode1,
  AddrMode2
};

template <Query query>
__device__ U32 queryImage(U64 handle, U32 level = 0) {
  constexpr ImageFields fields = imageFields();
  const ImageWords image = imageOf(handle);
  const SamplerWords sampler = samplerOf(handle);
  const auto atLevel = [&](ImageField size) { return __builtin_elementwise_max((size.of(image) + 1) >> level, 1u); };
  const U32 layers = fields.depth.of(image) + 1, moreLevels = fields.lastLevel.of(image) - fields.firstLevel.of(image);
  if (isBuffer(image))
    return query == Query::Width ? image[2] : query == Query::MemoryLayout && handle != 0;
  switch (query) {
  case Query::Width:
    return atLevel(fields.width);
  case Query::Height:
    return atLevel(fields.height);
  case Query::Depth:
    return isImageOf(image, Geometry::Volume) ? atLevel(fields.depth) : 1;
  case Query::ArraySize:
    return isImageOf(image, Geometry::Lines) || isImageOf(image, Geometry::Planes) ? layers
           : isImageOf(image, Geometry::Cube) && layers > 6                        ? layers / 6
                                                                                   : 0;
  case Query::NumMipmapLevels:
    return moreLevels == 0 ? 0 : moreLevels + 1;
  case Query::NumSamples:
    return fields.type.of(image) >= 14 ? 1 << fields.lastLevel.of(image) : 0;
  case Query::MemoryLayout:
    return fields.tiling.of(image) == 0;
  case Query::NormalizedCoords:
    return (sampler[0] >> 15 & 1) == 0;
  case Query::FilterMode:
    return sampler[2] >> 20 & 1;
  default:
    // PTX's number for each of the sampler's eight clamp modes.
    return 0x44223310 >> 4 * (sampler[0] >> 3 * (U32(query) - U32(Query::AddrMode0)) & 7) & 7;
  }
}

/// Where to sample. A cube takes a direction.
struct Position {
  F32 x, y, z;
  U32 layer;
};

using Offsets = Vector<S32, 3>;

__device__ inline U32 packOffsets(Offsets by) { return (by[0] & 63) | (by[1] & 63) << 8 | (by[2] & 63) << 16; }

/// The hardware takes a point between 1 and 2 on a face, and counts eight faces to a cube.
__device__ inline Position onCubeFace(Position direction) {
  const auto [x, y, z, cube] = direction;
  const F32 side = __builtin_fabsf(__builtin_amdgcn_cubema(x, y, z));
  return {__builtin_amdgcn_cubesc(x, y, z) / side + 1.5f, __builtin_amdgcn_cubetc(x, y, z) / side + 1.5f,
          __builtin_amdgcn_cubeid(x, y, z) + 8.0f * cube, 0};
}

enum SamplerBits : U32 { CountsTexels = 1 << 15, Truncates = 1 << 27, KeepsToCubeFace = 1 << 28, Filters = 15 << 20 };

/// NVIDIA takes the texel that a point lies in, where AMD's samplers would first round the point.
template <Geometry geometry>
__device__ SamplerWords adapted(SamplerWords sampler, bool gathers = false) {
  sampler[0] |= (sampler[2] & Filters) == 0 && !gathers ? Truncates : 0;
  if (geometry == Geometry::Cube)
    sampler[0] = (sampler[0] & ~CountsTexels) | KeepsToCubeFace;
  return sampler;
}

/// All that gfx90a can do: no levels, gradients, offsets or gathering.
template <Geometry geometry>
__device__ Texel samplePlainly(ImageWords image, SamplerWords sampler, Position place) {
  const auto [x, y, z, layer] = place;
  if constexpr (geometry == Geometry::Line)
    return sampleLinePlainly(15, x, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Plane)
    return samplePlanePlainly(15, x, y, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Volume)
    return sampleVolumePlainly(15, x, y, z, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Cube)
    return sampleCubePlainly(15, x, y, z, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Lines)
    return sampleLinesPlainly(15, x, layer, image, sampler, false, 0, 0);
  else
    return samplePlanesPlainly(15, x, y, layer, image, sampler, false, 0, 0);
}

template <Geometry geometry>
__device__ Texel sampleWith(ImageWords image, SamplerWords sampler, Position place, F32 level, Offsets by) {
  const auto [x, y, z, layer] = geometry == Geometry::Cube ? onCubeFace(place) : place;
  const U32 offsets = packOffsets(by);
  sampler = adapted<geometry>(sampler);
#if defined(__gfx90a__)
  if (level != 0 || offsets != 0)
    trap();
  return samplePlainly<geometry>(image, sampler, {x, y, z, layer});
#endif
  if constexpr (geometry == Geometry::Line)
    return sampleLine(15, offsets, x, level, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Plane)
    return samplePlane(15, offsets, x, y, level, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Volume)
    return sampleVolume(15, offsets, x, y, z, level, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Cube)
    return sampleCube(15, offsets, x, y, z, level, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Lines)
    return sampleLines(15, offsets, x, layer, level, image, sampler, false, 0, 0);
  else
    return samplePlanes(15, offsets, x, y, layer, level, image, sampler, false, 0, 0);
}

template <Geometry geometry>
__device__ Texel sampleTexture(U64 handle, Position place, F32 level = 0, Offsets by = {}) {
  return sampleWith<geometry>(imageOf(handle), samplerOf(handle), place, level, by);
}

/// The level follows from how the position changes to the next pixel, `across` and `down`.
template <Geometry geometry>
__device__ Texel sampleTexture(U64 handle, Position place, Position across, Position down, Offsets by = {}) {
  const auto [x, y, z, layer] = place;
  const U32 offsets = packOffsets(by);
  const ImageWords image = imageOf(handle);
  const SamplerWords sampler = adapted<geometry>(samplerOf(handle));
  if constexpr (geometry == Geometry::Line)
    return sampleLineAlong(15, offsets, across.x, down.x, x, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Plane)
    return samplePlaneAlong(15, offsets, across.x, across.y, down.x, down.y, x, y, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Volume)
    return sampleVolumeAlong(15, offsets, across.x, across.y, across.z, down.x, down.y, down.z, x, y, z, image, sampler,
                             false, 0, 0);
  else if constexpr (geometry == Geometry::Lines)
    return sampleLinesAlong(15, offsets, across.x, down.x, x, layer, image, sampler, false, 0, 0);
  else
    return samplePlanesAlong(15, offsets, across.x, across.y, down.x, down.y, x, y, layer, image, sampler, false, 0, 0);
}

/// A texel by its whole coordinates. The first of a surface may count bytes.
struct Index {
  S32 x, y, z;
  U32 layer;
};

/// Goes through the sampler, for what that does at the edges.
template <Geometry geometry>
__device__ Texel fetchTexel(U64 handle, Index index, S32 level = 0, Offsets by = {}) {
  const ImageWords image = imageOf(handle);
  if (geometry == Geometry::Line && isBuffer(image))
    return handle == 0 ? Texel{} : loadRecord(image.lo, U32(index.x) + by[0], 0, 0, 0);
  SamplerWords sampler = samplerOf(handle);
  sampler[0] |= CountsTexels;
  sampler[2] &= ~Filters;
  return sampleWith<geometry>(image, sampler, {index.x + 0.5f, index.y + 0.5f, index.z + 0.5f, index.layer}, level, by);
}

/// One channel of the four texels that linear filtering would blend.
template <Geometry geometry, U32 channel>
__device__ Texel gatherTexels(U64 handle, Position place, Offsets by = {}) {
  const auto [x, y, z, layer] = geometry == Geometry::Cube ? onCubeFace(place) : place;
  const ImageWords image = imageOf(handle);
  const SamplerWords sampler = adapted<geometry>(samplerOf(handle), true);
  if constexpr (geometry == Geometry::Plane)
    return gatherPlane(1 << channel, packOffsets(by), x, y, image, sampler, false, 0, 0);
  else if constexpr (geometry == Geometry::Cube)
    return gatherCube(1 << channel, packOffsets(by), x, y, z, image, sampler, false, 0, 0);
  else
    return gatherPlanes(1 << channel, packOffsets(by), x, y, layer, image, sampler, false, 0, 0);
}

} // namespace ptx
