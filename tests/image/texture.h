// Builds images and their descriptors, word by word as a driver does.
#pragma once

#include "support/test_wave.h"

#include <bit>

namespace drywave::test {

using target::Generation;

/// One format's code on gfx9 (the number format times 64, plus the data format), on gfx10, and from gfx11 on.
struct Format {
  std::array<uint32_t, 3> codes;
  uint32_t bytes;
};

constexpr Format r8Sint{{5 * 64 + 1, 6, 6}, 1}, r16Unorm{{2, 7, 7}, 2}, r32Uint{{4 * 64 + 4, 20, 20}, 4},
    r32Float{{7 * 64 + 4, 22, 22}, 4}, rgba8Unorm{{10, 56, 42}, 4}, rgba8Srgb{{9 * 64 + 10, 130, 66}, 4},
    rg32Uint{{4 * 64 + 11, 62, 48}, 8}, rgba32Float{{7 * 64 + 14, 77, 63}, 16};

enum Type : uint8_t { Line = 8, Plane, Volume, Cube, LineArray, PlaneArray };

constexpr uint32_t swizzleOf(uint32_t x, uint32_t y, uint32_t z, uint32_t w) { return x | y << 3 | z << 6 | w << 9; }

/// An image in device memory, described in s[8:15].
struct Texture {
  Texture(TestWave& wave, Format format, Type type, Dim3 size, uint32_t swizzle = swizzleOf(4, 5, 6, 7))
      : generation(wave.target().generation), type(type), size(size), texelBytes(format.bytes) {
    // A plane states its pitch, which is made an odd one. The rows of other images are padded by rule.
    const uint32_t alignment = generation == Generation::Gfx12 ? 128 : 256;
    const uint32_t pitch =
        type == Plane ? size.x + 3 : (size.x * texelBytes + alignment - 1) / alignment * alignment / texelBytes;
    rowBytes = pitch * texelBytes;
    sliceBytes = (rowBytes * size.y + 255) / 256 * 256;
    base = wave.allocate(sliceBytes * size.z);

    const uint32_t lastX = size.x - 1, lastY = size.y - 1, lastZ = size.z - 1;
    uint32_t* words = &wave.s[8];
    std::fill_n(words, 8, 0);
    words[0] = base >> 8;
    words[3] = swizzle | type << 28;
    if (generation == Generation::Gfx9) {
      words[1] = base >> 40 | format.codes[0] << 20;
      words[2] = lastX | lastY << 14;
      words[4] = lastZ | (pitch - 1) << 13;
    } else {
      const uint32_t code = format.codes[generation == Generation::Gfx10 ? 1 : 2];
      words[1] = base >> 40 | code << (generation == Generation::Gfx12 ? 17 : 20) | lastX << 30;
      words[2] = lastX >> 2 | lastY << 14;
      words[4] = type == Plane ? pitch - 1 : lastZ;
    }
  }

  template <typename T = uint32_t>
  T& at(uint32_t x, uint32_t y = 0, uint32_t z = 0) const {
    return *reinterpret_cast<T*>(base + z * sliceBytes + y * rowBytes + x * texelBytes);
  }

  template <typename T>
  void fill(auto valueAt) const {
    for (uint32_t z = 0; z < size.z; ++z)
      for (uint32_t y = 0; y < size.y; ++y)
        for (uint32_t x = 0; x < size.x; ++x)
          at<T>(x, y, z) = valueAt(x, y, z);
  }

  /// The modifier that goes after `dmask` to tell the image's shape.
  std::string_view shape() const {
    if (generation == Generation::Gfx9)
      return type >= Cube ? "da" : "";
    return std::array{"dim:1D", "dim:2D", "dim:3D", "dim:CUBE", "dim:1D_ARRAY", "dim:2D_ARRAY"}[type - Line];
  }

  Generation generation;
  Type type;
  Dim3 size;
  uint32_t texelBytes;
  uint64_t rowBytes = 0, sliceBytes = 0, base = 0;
};

inline std::string registers(unsigned first, unsigned count) {
  return count == 1 ? fmt::format("v{}", first) : fmt::format("v[{}:{}]", first, first + count - 1);
}

/// The address operand for `count` registers from v0 on. gfx12 lists them, up to `listed` operands.
inline std::string address(const TestWave& wave, unsigned count, unsigned listed = 4) {
  if (wave.target().generation != Generation::Gfx12 || count == 1)
    return registers(0, count);
  std::string list = "[v0";
  for (unsigned i = 1; i < std::min(count, listed); ++i)
    list += ", " + registers(i, i + 1 == listed ? count - i : 1);
  return list + "]";
}

inline uint32_t bitsOf(float number) { return std::bit_cast<uint32_t>(number); }
inline float floatOf(uint32_t bits) { return std::bit_cast<float>(bits); }

} // namespace drywave::test
