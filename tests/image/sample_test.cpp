#include "isa/catalog.h"
#include "texture.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace drywave::test {
namespace {

enum Clamp : uint8_t { Repeat, Mirror, Edge, MirrorOnce, Border = 6, MirrorOnceBorder };

/// A sampler, described in s[16:19], and the textbook's account of what it reads.
struct Sampler {
  Clamp clamp = Edge;
  bool linear = false, normalised = false;

  void describe(TestWave& wave) const {
    constexpr uint32_t less = 1 << 12, truncate = 1 << 27, white = 2U << 30;
    wave.s[16] = clamp * 0b001'001'001 | less | (normalised ? 0 : 1 << 15) | truncate;
    wave.s[18] = linear ? 0b0101 << 20 : 0;
    wave.s[19] = white;
  }

  /// Negative for the border.
  int wrap(int index, int size) const {
    if (clamp == Repeat || clamp == Mirror) {
      const int tile = static_cast<int>(std::floor(static_cast<double>(index) / size)), inTile = index - tile * size;
      return clamp == Mirror && tile % 2 != 0 ? size - 1 - inTile : inTile;
    }
    if ((clamp == MirrorOnce || clamp == MirrorOnceBorder) && index < 0)
      index = -1 - index;
    return clamp < Border ? std::clamp(index, 0, size - 1) : index < size ? index : -1;
  }

  double read(const Texture& texture, std::array<double, 3> point, unsigned axes) const {
    const std::array sizes{texture.size.x, texture.size.y, texture.size.z};
    double sum = 0;
    for (unsigned corner = 0; corner < 1U << axes; ++corner) {
      std::array<int, 3> index{};
      double weight = 1;
      for (unsigned axis = 0; axis < axes; ++axis) {
        const double place = point[axis] * (normalised ? sizes[axis] : 1) - (linear ? 0.5 : 0);
        const double fraction = linear ? place - std::floor(place) : 0;
        const int second = corner >> axis & 1;
        weight *= second != 0 ? fraction : 1 - fraction;
        index[axis] = wrap(static_cast<int>(std::floor(place)) + second, sizes[axis]);
      }
      sum += weight * (std::ranges::min(index) < 0 ? 1.0 : texture.at<float>(index[0], index[1], index[2]));
    }
    return sum;
  }
};

float irregular(uint32_t x, uint32_t y, uint32_t z) { return (x * x * 7 + y * 13 + z * 29 + x * y * 5) % 41; }

class Sampling : public testing::TestWithParam<const char*> {
protected:
  void run(std::string_view mnemonic, const Texture& texture, unsigned words, unsigned mask = 1, unsigned data = 1) {
    wave.run(fmt::format("{} {}, {}, s[8:15], s[16:19] dmask:{} {}", mnemonic, registers(16, data),
                         address(wave, words), mask, texture.shape()));
  }

  void setFloats(std::initializer_list<float> values) {
    for (unsigned i = 0; const float value : values)
      wave.setV(i++, [&](unsigned) { return bitsOf(value); });
  }

  float result(unsigned number = 0, unsigned lane = 0) { return floatOf(wave.v(16 + number)[lane]); }

  TestWave wave{GetParam()};
};

TEST_P(Sampling, FiltersAndWrapsInOneToThreeDimensions) {
  std::mt19937 random(1);
  for (unsigned axes = 1; axes <= 3; ++axes) {
    const Texture texture(wave, r32Float, static_cast<Type>(Line + axes - 1),
                          {5, axes > 1 ? 3U : 1, axes > 2 ? 4U : 1});
    texture.fill<float>(irregular);
    for (const Clamp clamp : {Repeat, Mirror, Edge, MirrorOnce, Border, MirrorOnceBorder}) {
      for (const unsigned variant : {0, 1, 2, 3}) {
        const Sampler sampler{clamp, (variant & 1) != 0, (variant & 2) != 0};
        sampler.describe(wave);
        // Multiples of 1/64 lose nothing to the eight bits of the weights.
        for (unsigned axis = 0; axis < axes; ++axis)
          wave.setV(axis,
                    [&](unsigned) { return bitsOf((random() % 256 / 64.0F - 1.5F) * (sampler.normalised ? 1 : 3)); });
        run("image_sample_lz", texture, axes);
        for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
          const std::array<double, 3> point{floatOf(wave.v(0)[lane]), floatOf(wave.v(1)[lane]),
                                            floatOf(wave.v(2)[lane])};
          ASSERT_NEAR(result(0, lane), sampler.read(texture, point, axes), 1e-5)
              << axes << ' ' << int{clamp} << ' ' << variant;
        }
      }
    }
  }
}

TEST_P(Sampling, EveryVariantFindsItsCoordinates) {
  const Texture texture(wave, r32Float, Plane, {6, 6});
  texture.fill<float>([](uint32_t x, uint32_t y, uint32_t) { return 10.0F * y + x; });
  Sampler{}.describe(wave);
  for (const isa::CatalogEntry& entry : isa::catalogOf(wave.target())) {
    const std::string name = fmt::format("{}_", entry.mnemonic);
    const bool gathers = name.starts_with("image_gather4_"), compares = name.contains("_c_"),
               offsets = name.contains("_o_");
    if (!gathers && !name.starts_with("image_sample_"))
      continue;

    // Offsets of (1, -1) move the point from (2.75, 3.75) to (3.75, 2.75).
    std::vector<uint32_t> words;
    const float nearest = offsets ? 23 : 32, reference = 27.5F;
    const uint32_t unused = bitsOf(-5);
    const size_t gradients = name.contains("_g16") ? 2 : name.contains("d_") ? 4 : 0;
    words.insert(words.end(), offsets ? 1 : 0, 0x3f01);
    words.insert(words.end(), name.contains("_b_") ? 1 : 0, unused);
    words.insert(words.end(), compares ? 1 : 0, bitsOf(reference));
    words.insert(words.end(), gradients, unused);
    words.insert(words.end(), {bitsOf(2.75F), bitsOf(3.75F)});
    words.insert(words.end(), name.contains("_l_") || name.contains("_cl_") ? 1 : 0, unused);
    for (unsigned i = 0; i < words.size(); ++i)
      wave.setV(i, [&](unsigned) { return words[i]; });

    run(entry.mnemonic, texture, words.size(), 1, gathers ? 4 : 1);
    const std::vector<float> texels =
        gathers ? std::vector{nearest + 10, nearest + 11, nearest + 1, nearest} : std::vector{nearest};
    for (unsigned i = 0; i < texels.size(); ++i)
      EXPECT_EQ(result(i), compares ? (reference < texels[i] ? 1 : 0) : texels[i]) << entry.mnemonic;
  }
}

TEST_P(Sampling, RoundsAndClampsLayers) {
  const Texture texture(wave, r32Float, PlaneArray, {2, 2, 3});
  texture.fill<float>([](uint32_t x, uint32_t y, uint32_t z) { return 100.0F * z + 10.0F * y + x; });
  Sampler{.linear = true}.describe(wave);
  for (const auto [layer, expected] : {std::pair{-1.0F, 5.25F}, {0.75F, 105.25F}, {9.0F, 205.25F}}) {
    setFloats({0.75F, 1.0F, layer});
    run("image_sample_lz", texture, 3);
    EXPECT_EQ(result(), expected);
  }
}

TEST_P(Sampling, FindsTheFaceOfACube) {
  const Texture texture(wave, r32Uint, Cube, {2, 2, 12});
  texture.fill<uint32_t>([](uint32_t x, uint32_t y, uint32_t z) { return 100 * z + 10 * y + x; });
  Sampler{.normalised = true}.describe(wave);
  setFloats({1.75F, 1.25F, 8 + 3});
  run("image_sample_lz", texture, 3);
  EXPECT_EQ(wave.v(16)[0], 901);
}

TEST_P(Sampling, OpaqueBlackBordersKeepTheirAlpha) {
  const Texture texture(wave, rgba8Unorm, Line, {1});
  Sampler{.clamp = Border}.describe(wave);
  wave.s[19] = 1U << 30;
  setFloats({-1});
  run("image_sample_lz", texture, 1, 0b1001, 2);
  EXPECT_EQ(result(0), 0);
  EXPECT_EQ(result(1), 1);
}

TEST_P(Sampling, ANullDescriptorReadsZeros) {
  const Texture texture(wave, r32Float, Plane, {1, 1});
  wave.s = {};
  wave.setV(19, [](unsigned) { return 7; });
  run("image_sample_lz", texture, 2, 15, 4);
  EXPECT_EQ(wave.v(19)[0], 0);
}

TEST_P(Sampling, RefusesWhatItCannotFilter) {
  const Texture texture(wave, r32Uint, Plane, {1, 1});
  Sampler{.linear = true}.describe(wave);
  EXPECT_THROW(run("image_sample_lz", texture, 2), Error);
  wave.s[18] = 1 << 22;
  EXPECT_THROW(run("image_sample_lz", texture, 2), Error);
}

INSTANTIATE_TEST_SUITE_P(Families, Sampling, testing::Values("gfx908", "gfx1030", "gfx1100", "gfx1201"),
                         [](const auto& info) { return std::string(info.param); });

} // namespace
} // namespace drywave::test
