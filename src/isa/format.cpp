#include "isa/format.h"

#include <algorithm>
#include <utility>

namespace drywave::isa {
namespace {

using enum Encoding;
using target::Generation;

/// A format that is known by the top `width` bits of its first word.
constexpr Format prefixed(Encoding encoding, uint32_t prefix, unsigned width, Field opcode, Field extension = {}) {
  return {encoding, prefix << (32 - width), ~0U << (32 - width), opcode, extension};
}

constexpr std::array shortFormats{
    prefixed(Vop1, 0b0111111, 7, {9, 8}),    prefixed(Vopc, 0b0111110, 7, {17, 8}),
    prefixed(Vop2, 0b0, 1, {25, 6}),         prefixed(Sop1, 0b101111101, 9, {8, 8}),
    prefixed(Sopc, 0b101111110, 9, {16, 7}), prefixed(Sopp, 0b101111111, 9, {16, 7}),
    prefixed(Sopk, 0b1011, 4, {23, 5}),      prefixed(Sop2, 0b10, 2, {23, 7}),
};

/// The formats of one word, which never changed, followed by a generation's own.
template <typename... Formats>
constexpr auto withShortFormats(Formats... own) {
  std::array<Format, shortFormats.size() + sizeof...(own)> all{};
  std::ranges::copy(std::array{own...}, std::ranges::copy(shortFormats, all.begin()).out);
  return all;
}

// clang-format off
constexpr auto gfx9Formats = withShortFormats(
    prefixed(Smem,          0b110000,    6, {18, 8}),
    prefixed(Export,        0b110001,    6, {}),
    prefixed(Vop3p,         0b110100111, 9, {16, 7}),
    prefixed(Vop3,          0b110100,    6, {16, 10}),
    prefixed(Interpolation, 0b110101,    6, {16, 2}),
    prefixed(Ds,            0b110110,    6, {17, 8}),
    prefixed(Flat,          0b110111,    6, {18, 7}, {14, 2}),
    prefixed(Buffer,        0b111000,    6, {18, 7}),
    prefixed(TypedBuffer,   0b111010,    6, {15, 4}),
    prefixed(Image,         0b111100,    6, {18, 7}));

constexpr auto gfx10Formats = withShortFormats(
    prefixed(Interpolation, 0b110010,    6, {16, 2}),
    prefixed(Vop3p,         0b110011,    6, {16, 7}),
    prefixed(Vop3,          0b110101,    6, {16, 10}),
    prefixed(Ds,            0b110110,    6, {18, 8}),
    prefixed(Flat,          0b110111,    6, {18, 7}, {14, 2}),
    prefixed(Buffer,        0b111000,    6, {18, 8}),
    prefixed(TypedBuffer,   0b111010,    6, {16, 3}, {53, 1}),
    prefixed(Image,         0b111100,    6, {18, 7}, {0, 1}),
    prefixed(Smem,          0b111101,    6, {18, 8}),
    prefixed(Export,        0b111110,    6, {}));

constexpr auto gfx11Formats = withShortFormats(
    prefixed(Vopd,          0b110010,    6, {17, 5}, {22, 4}),
    prefixed(Vop3p,         0b11001100,  8, {16, 7}),
    prefixed(Interpolation, 0b11001101,  8, {16, 7}),
    prefixed(Interpolation, 0b11001110,  8, {20, 2}),
    prefixed(Vop3,          0b110101,    6, {16, 10}),
    prefixed(Ds,            0b110110,    6, {18, 8}),
    prefixed(Flat,          0b110111,    6, {18, 7}, {16, 2}),
    prefixed(Buffer,        0b111000,    6, {18, 8}),
    prefixed(TypedBuffer,   0b111010,    6, {15, 4}),
    prefixed(Image,         0b111100,    6, {18, 8}),
    prefixed(Smem,          0b111101,    6, {18, 8}),
    prefixed(Export,        0b111110,    6, {}));

constexpr auto gfx12Formats = withShortFormats(
    Format{TypedBuffer, 0xc4200000, 0xfc3c0000, {14, 4}},
    prefixed(Buffer,        0b110001,    6, {14, 8}),
    prefixed(Vopd,          0b110010,    6, {17, 5}, {22, 4}),
    prefixed(Vop3p,         0b11001100,  8, {16, 8}),
    prefixed(Interpolation, 0b11001101,  8, {16, 7}),
    prefixed(Interpolation, 0b11001110,  8, {20, 2}),
    prefixed(Vopd3,         0b11001111,  8, {12, 6}, {18, 6}),
    prefixed(Image,         0b110100,    6, {14, 8}),
    prefixed(Vop3,          0b110101,    6, {16, 10}),
    prefixed(Ds,            0b110110,    6, {18, 8}),
    prefixed(Image,         0b111001,    6, {14, 8}),
    prefixed(Flat,          0b111011,    6, {14, 8}, {24, 2}),
    prefixed(Smem,          0b111101,    6, {13, 8}),
    prefixed(Export,        0b111110,    6, {}));
// clang-format on

} // namespace

std::span<const Format> formatsOf(Generation generation) {
  switch (generation) {
  case Generation::Gfx9:
    return gfx9Formats;
  case Generation::Gfx10:
    return gfx10Formats;
  case Generation::Gfx11:
    return gfx11Formats;
  case Generation::Gfx12:
  case Generation::Gfx1250:
    return gfx12Formats;
  }
  std::unreachable();
}

const Format* findFormat(Generation generation, uint32_t firstWord) {
  for (const Format& format : formatsOf(generation))
    if ((firstWord & format.mask) == format.match)
      return &format;
  return nullptr;
}

bool isScalePrefix(Generation generation, uint32_t firstWord) {
  const uint32_t opcode = firstWord >> 16;
  if (generation == Generation::Gfx9)
    return opcode == 0xd3ac;
  return generation == Generation::Gfx1250 && (opcode == 0xcc35 || opcode == 0xcc3a);
}

} // namespace drywave::isa
