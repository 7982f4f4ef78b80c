#include "isa/catalog.h"
#include "texture.h"

#include <gtest/gtest.h>

#include <map>

namespace drywave::test {
namespace {

class Images : public testing::TestWithParam<const char*> {
protected:
  /// Runs `mnemonic` with its data from v16 on, and `coordinates` registers from v0 on.
  void run(std::string_view mnemonic, const Texture& texture, unsigned coordinates, unsigned mask, unsigned data,
           std::string_view modifiers = "") {
    const bool gfx9 = texture.generation == Generation::Gfx9;
    wave.run(fmt::format("{} {}, {}, s[8:15] dmask:{} {} {}", mnemonic, registers(16, data),
                         address(wave, coordinates, 5), mask, gfx9 ? modifiers : texture.shape(),
                         gfx9 ? texture.shape() : modifiers));
  }

  /// Spreads the lanes over a block of 4 by 4 by 2 or 4.
  void spreadLanes() {
    wave.setV(0, [](unsigned lane) { return lane % 4; });
    wave.setV(1, [](unsigned lane) { return lane / 4 % 4; });
    wave.setV(2, [](unsigned lane) { return lane / 16; });
  }

  std::string_view returning() const {
    return wave.target().generation == Generation::Gfx12 ? "th:TH_ATOMIC_RETURN" : "glc";
  }

  TestWave wave{GetParam()};
};

uint32_t numbered(uint32_t x, uint32_t y, uint32_t z) { return 1000 + 100 * z + 10 * y + x; }

TEST_P(Images, LoadsFromEveryShapeAndGivesZeroOutside) {
  spreadLanes();
  const auto check = [&](Type type, Dim3 size, unsigned coordinates) {
    const Texture texture(wave, r32Uint, type, size);
    texture.fill<uint32_t>(numbered);
    run("image_load", texture, coordinates, 1, 1);
    for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
      const uint32_t x = lane % 4, second = coordinates > 1 ? lane / 4 % 4 : 0, third = coordinates > 2 ? lane / 16 : 0;
      const uint32_t y = type == LineArray ? 0 : second, z = type == LineArray ? second : third;
      ASSERT_EQ(wave.v(16)[lane], x < size.x && y < size.y && z < size.z ? numbered(x, y, z) : 0)
          << int{type} << ' ' << lane;
    }
  };
  check(Line, {3}, 1);
  check(Plane, {3, 2}, 2);
  check(Volume, {3, 3, 2}, 3);
  check(Cube, {3, 3, 6}, 3);
  check(LineArray, {70, 1, 3}, 2);
  check(PlaneArray, {2, 3, 1}, 3);
}

TEST_P(Images, SwizzlesLoadsAndStores) {
  const Texture texture(wave, rgba8Unorm, Plane, {2, 2}, swizzleOf(6, 5, 4, 1));
  texture.at(0) = 0x00ff3300;
  run("image_load", texture, 2, 0b1011, 3);
  EXPECT_EQ(floatOf(wave.v(16)[0]), 1.0F);
  EXPECT_EQ(floatOf(wave.v(17)[0]), 0.2F);
  EXPECT_EQ(floatOf(wave.v(18)[0]), 1.0F);

  const Texture reversed(wave, rgba8Unorm, Plane, {2, 2}, swizzleOf(6, 5, 4, 7));
  for (unsigned i = 0; i < 4; ++i)
    wave.setV(16 + i, [&](unsigned) { return bitsOf(std::array{2.0F, 0.2F, -1.0F, 0.4F}[i]); });
  run("image_store", reversed, 2, 15, 4);
  EXPECT_EQ(reversed.at(0), 0x66ff3300);
  run("image_store", reversed, 2, 1, 1);
  EXPECT_EQ(reversed.at(0), reversed.generation == Generation::Gfx12 ? 0xffffffff : 0x00ff0000);
}

TEST_P(Images, StoresOnlyInsideAndOnlyTheTexelsOwnBytes) {
  spreadLanes();
  wave.exec = 0xfffe;
  wave.setV(16, [](unsigned lane) { return bitsOf(lane / 65535.0F); });
  const Texture texture(wave, r16Unorm, Plane, {3, 3});
  std::memset(&texture.at(0), 0xee, texture.sliceBytes);
  run("image_store", texture, 2, 1, 1);
  for (unsigned lane = 0; lane < 16; ++lane)
    EXPECT_EQ(texture.at<uint16_t>(lane % 4, lane / 4), lane != 0 && lane % 4 < 3 && lane / 4 < 3 ? lane : 0xeeee);
}

TEST_P(Images, DecodesSrgbButNotItsAlpha) {
  const Texture texture(wave, rgba8Srgb, Line, {1});
  texture.at(0) = 0x33ff0abc;
  run("image_load", texture, 1, 15, 4);
  EXPECT_NEAR(floatOf(wave.v(16)[0]), 0.502886, 1e-6);
  EXPECT_NEAR(floatOf(wave.v(17)[0]), 0.00303527, 1e-8);
  EXPECT_EQ(floatOf(wave.v(19)[0]), 0.2F);
  texture.at(0) = 0;
  run("image_store", texture, 1, 15, 4);
  EXPECT_EQ(texture.at(0), 0x33ff0abc);
}

TEST_P(Images, PacksHalvesOfAddressesAndData) {
  const Texture texture(wave, rgba32Float, Plane, {3, 3});
  texture.at<std::array<float, 4>>(2, 1) = {1.0F, -2.0F, 0.5F, 1.0F + 0x1.cp-11F};
  wave.setV(0, [](unsigned) { return 0x0001'0002; });
  run("image_load", texture, 1, 15, 2, "a16 d16");
  EXPECT_EQ(wave.v(16)[0], 0xc000'3c00);
  EXPECT_EQ(wave.v(17)[0], 0x3c00'3800);
}

TEST_P(Images, MovesPackedTexelsAndKnowsOnlyLevelZero) {
  const Texture texture(wave, r8Sint, Line, {4});
  for (const std::string_view level : {"", "_mip"}) {
    const unsigned coordinates = level.empty() ? 1 : 2;
    const auto access = [&](std::string_view verb, std::string_view suffix, uint32_t value) {
      wave.setV(16, [&](unsigned) { return value; });
      run(fmt::format("image_{}{}{}", verb, level, suffix), texture, coordinates, 1, 1);
      return wave.v(16)[0];
    };
    access("store", "", -300);
    EXPECT_EQ(texture.at(0), 0x80);
    access("store", "_pck", 0x12f0);
    EXPECT_EQ(texture.at(0), 0xf0);
    EXPECT_EQ(access("load", "", 0), 0xfffffff0);
    EXPECT_EQ(access("load", "_pck", 0), 0xf0);
    EXPECT_EQ(access("load", "_pck_sgn", 0), 0xfffffff0);
    wave.setV(1, [](unsigned) { return 1; });
    EXPECT_EQ(access("load", "", 0), level.empty() ? 0xfffffff0 : 0);
    wave.setV(1, [](unsigned) { return 0; });
  }
}

TEST_P(Images, EveryAtomicLeavesItsResultAndReturnsTheOldTexel) {
  // The texel starts as -2.0, which is also a negative integer and the halves {0, -2}. The data is 1.0, or {0, 1.875}.
  constexpr uint32_t old = 0xc0000000, data = 0x3f800000;
  const std::map<std::string_view, uint32_t> results{{"swap", data},
                                                     {"cmpswap", data},
                                                     {"fcmpswap", data},
                                                     {"add", 0xff800000},
                                                     {"add_uint", 0xff800000},
                                                     {"sub", 0x80800000},
                                                     {"sub_uint", 0x80800000},
                                                     {"smin", old},
                                                     {"min_int", old},
                                                     {"umin", data},
                                                     {"min_uint", data},
                                                     {"smax", data},
                                                     {"max_int", data},
                                                     {"umax", old},
                                                     {"max_uint", old},
                                                     {"and", 0},
                                                     {"or", 0xff800000},
                                                     {"xor", 0xff800000},
                                                     {"inc", 0},
                                                     {"inc_uint", 0},
                                                     {"dec", data},
                                                     {"dec_uint", data},
                                                     {"fmin", old},
                                                     {"min_flt", old},
                                                     {"fmax", data},
                                                     {"max_flt", data},
                                                     {"add_flt", 0xbf800000},
                                                     {"pk_add_f16", 0xb0000000},
                                                     {"pk_add_bf16", 0xbf800000}};
  constexpr std::string_view prefix = "image_atomic_";
  const Texture texture(wave, r32Uint, Line, {1});
  wave.setV(0, [](unsigned lane) { return lane; });
  for (const isa::CatalogEntry& entry : isa::catalogOf(wave.target())) {
    if (!entry.mnemonic.starts_with(prefix))
      continue;
    const bool compares = entry.mnemonic.ends_with("cmpswap");
    texture.at(0) = old;
    wave.setV(16, [&](unsigned) { return data; });
    wave.setV(17, [&](unsigned) { return old; });
    run(entry.mnemonic, texture, 1, compares ? 3 : 1, compares ? 2 : 1, returning());
    EXPECT_EQ(texture.at(0), results.at(entry.mnemonic.substr(prefix.size()))) << entry.mnemonic;
    EXPECT_EQ(wave.v(16)[0], old) << entry.mnemonic;
    EXPECT_EQ(wave.v(16)[1], 0) << entry.mnemonic;
  }
}

TEST_P(Images, AtomicsOfSixtyFourBitsCarry) {
  const Texture texture(wave, rg32Uint, Line, {1});
  wave.setV64(16, [](unsigned) { return 0x8000'0000; });
  run("image_atomic_add", texture, 1, 3, 2);
  EXPECT_EQ(texture.at<uint64_t>(0), wave.waveSize() * 0x8000'0000ULL);
  EXPECT_THROW(run("image_atomic_add", texture, 1, 1, 1), Error);
}

TEST_P(Images, DescribesItsSize) {
  const auto sizes = [&](const Texture& texture) {
    run("image_get_resinfo", texture, 1, 15, 4);
    return std::array{wave.v(16)[0], wave.v(17)[0], wave.v(18)[0], wave.v(19)[0]};
  };
  EXPECT_EQ(sizes({wave, r8Sint, Plane, {301, 7}}), (std::array{301U, 7U, 1U, 1U}));
  EXPECT_EQ(sizes({wave, r8Sint, Volume, {5, 7, 9}}), (std::array{5U, 7U, 9U, 1U}));
}

TEST_P(Images, ANullDescriptorReadsZeros) {
  const Texture texture(wave, r32Uint, Plane, {1, 1});
  wave.s = {};
  wave.setV(19, [](unsigned) { return 7; });
  run("image_store", texture, 2, 15, 4);
  run("image_load", texture, 2, 15, 4);
  EXPECT_EQ(wave.v(19)[0], 0);
}

TEST_P(Images, RefusesOtherLayoutsByName) {
  const auto refusal = [&](unsigned word, uint32_t bits) -> std::string {
    const Texture texture(wave, r32Uint, Plane, {1, 1});
    wave.s[8 + word] |= bits;
    try {
      run("image_load", texture, 2, 1, 1);
    } catch (const Error& error) {
      return error.kind() == ErrorKind::Unsupported ? error.what() : "another kind of error";
    }
    return "no error";
  };
  EXPECT_TRUE(refusal(3, 1 << 20).contains("tiled images"));
  EXPECT_TRUE(refusal(3, 1 << 16).contains("mipmapped images"));
  EXPECT_TRUE(refusal(3, 14U << 28).contains("multisampled images"));
  EXPECT_TRUE(refusal(1, 0xff << 20).contains("block-compressed"));
}

INSTANTIATE_TEST_SUITE_P(Families, Images, testing::Values("gfx908", "gfx90a", "gfx1030", "gfx1100", "gfx1201"),
                         [](const auto& info) { return std::string(info.param); });

} // namespace
} // namespace drywave::test
