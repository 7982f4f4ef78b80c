// What matrix instructions do around the product itself, on matrices whose elements are all alike.
#include "matrix/reference.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

constexpr uint32_t halfOnes = 0x3c00'3c00, fp16Overflow = 1U << 23;

void fill(TestWave& wave, unsigned first, unsigned count, uint32_t bits) {
  for (unsigned number = first; number < first + count; ++number)
    wave.setV(number, [&](unsigned) { return bits; });
}

/// What `instruction` leaves in the last lane of v32, with A in v[0:15], B in v[16:31] and C in v[32:47].
uint32_t resultOf(TestWave& wave, std::string_view instruction, uint32_t a, uint32_t b, uint32_t c = 0) {
  fill(wave, 0, 16, a);
  fill(wave, 16, 16, b);
  fill(wave, 32, 16, c);
  wave.run(instruction);
  return wave.v(32).back();
}

uint32_t bitsOf(float number) { return std::bit_cast<uint32_t>(number); }

TEST(MatrixProduct, TakesAConstantAsC) {
  TestWave cdna("gfx942"), rdna("gfx1201");
  EXPECT_EQ(resultOf(cdna, "v_mfma_f32_16x16x16_f16 v[32:35], v[0:1], v[16:17], 0.5", halfOnes, halfOnes),
            bitsOf(16.5));
  EXPECT_EQ(resultOf(cdna, "v_mfma_i32_16x16x32_i8 v[32:35], v[0:1], v[16:17], -7", 0x0101'0101, 0x0202'0202), 57U);
  resultOf(cdna, "v_mfma_f64_16x16x4_f64 v[32:39], v[0:1], v[16:17], -2.0", 0, 0);
  EXPECT_EQ(std::bit_cast<double>(cdna.v64(38, 5)), -2);
  EXPECT_EQ(resultOf(rdna, "v_wmma_f16_16x16x16_f16 v[32:35], v[0:3], v[16:19], 1.0", halfOnes, halfOnes),
            0x0001'0001 * Format("f16").encode(17));
  EXPECT_EQ(resultOf(rdna, "v_wmma_bf16_16x16x16_bf16 v[32:35], v[0:3], v[16:19], 4.0", 0, 0), 0x4080'4080U);
}

TEST(MatrixProduct, IgnoresExec) {
  TestWave wave("gfx942");
  wave.exec = 1;
  EXPECT_EQ(resultOf(wave, "v_mfma_f32_16x16x16_f16 v[32:35], v[0:1], v[16:17], 0", halfOnes, halfOnes), bitsOf(16));
}

TEST(MatrixProduct, ReadsFactorsThatItOverwrites) {
  TestWave wave("gfx942");
  EXPECT_EQ(resultOf(wave, "v_mfma_f32_16x16x4_f32 v[32:35], v32, v33, v[32:35]", 0, 0, bitsOf(3)), bitsOf(39));
  EXPECT_EQ(wave.v(35)[0], bitsOf(39));
}

TEST(MatrixProduct, Gfx11ShowsAMissingCopy) {
  TestWave wave("gfx1100");
  fill(wave, 0, 24, halfOnes);
  wave.setV(7, [](unsigned lane) { return lane < 16 ? halfOnes : 0; });
  wave.run("v_wmma_f32_16x16x16_f16 v[32:39], v[0:7], v[16:23], 0");
  EXPECT_EQ(wave.v(32)[0], bitsOf(16));
  EXPECT_EQ(wave.v(32)[16], bitsOf(14));
}

TEST(MatrixProduct, NegatesFactorsAndAddend) {
  TestWave rdna3("gfx1100"), gfx1250("gfx1250");
  const uint32_t twoAndOne = 0x4000'3c00;
  EXPECT_EQ(resultOf(rdna3,
                     "v_wmma_f32_16x16x16_f16 v[32:39], v[0:7], v[16:23], v[32:39] neg_lo:[1,0,0] neg_hi:[0,0,1]",
                     twoAndOne, halfOnes, bitsOf(-100)),
            bitsOf(108));
  EXPECT_EQ(resultOf(gfx1250, "v_wmma_f32_16x16x4_f32 v[32:39], v[0:1], v[16:17], v[32:39] neg_lo:[0,1,1]", bitsOf(2),
                     bitsOf(3), bitsOf(100)),
            bitsOf(-124));
}

TEST(MatrixProduct, IntegersWrapUnlessClamped) {
  TestWave wave("gfx1100");
  const std::string product = "v_wmma_i32_16x16x16_iu8 v[32:39], v[0:3], v[16:19], v[32:39]";
  EXPECT_EQ(resultOf(wave, product, ~0U, ~0U, INT32_MAX), INT32_MAX + 16U * 255 * 255);
  EXPECT_EQ(resultOf(wave, product + " clamp", ~0U, ~0U, INT32_MAX), 0x7fff'ffffU);
  EXPECT_EQ(resultOf(wave, product + " neg_lo:[1,0,0] clamp", ~0U, ~0U, 0x8000'0001), 0x8000'0000U);
}

TEST(MatrixProduct, OverflowSaturatesWhenModeAsks) {
  TestWave gfx950("gfx950"), gfx1250("gfx1250");
  const char* wide = "v_mfma_f32_16x16x4_f32 v[32:35], v0, v16, v[32:35]";
  const char* narrow = "v_wmma_f16_16x16x32_f16 v[32:35], v[0:7], v[16:23], 0";
  EXPECT_EQ(resultOf(gfx950, wide, bitsOf(1e30), bitsOf(-1e30)), 0xff80'0000U);
  EXPECT_EQ(resultOf(gfx1250, narrow, 0x7000'7000, halfOnes), 0x7c00'7c00U);
  gfx950.mode |= fp16Overflow;
  gfx1250.mode |= fp16Overflow;
  EXPECT_EQ(resultOf(gfx950, wide, bitsOf(1e30), bitsOf(-1e30)), 0xff7f'ffffU);
  EXPECT_EQ(resultOf(gfx950, wide, 0, 0, 0xff80'0000), 0xff80'0000U);
  EXPECT_EQ(resultOf(gfx1250, narrow, 0x7000'7000, halfOnes), 0x7bff'7bffU);
}

TEST(MatrixProduct, OnlyGfx90aFlushesHalfDenormals) {
  const char* product = "v_mfma_f32_16x16x16f16 v[32:35], v[0:1], v[16:17], 0";
  TestWave gfx90a("gfx90a"), gfx942("gfx942");
  EXPECT_EQ(resultOf(gfx90a, product, 0x0001'0001, halfOnes), 0U);
  EXPECT_EQ(resultOf(gfx942, product, 0x0001'0001, halfOnes), bitsOf(0x1p-20));
}

TEST(MatrixProduct, SingleFactorsFollowTheDenormalMode) {
  const char* product = "v_mfma_f32_16x16x4_f32 v[32:35], v0, v16, 0";
  TestWave wave("gfx942");
  EXPECT_EQ(resultOf(wave, product, 1, bitsOf(1)), 4U);
  wave.mode &= ~0x30U;
  EXPECT_EQ(resultOf(wave, product, 1, bitsOf(1)), 0U);
}

TEST(MatrixProduct, ScalesMayBeScalarsOrSmallFloats) {
  TestWave wave("gfx1250");
  const std::string product = "v_wmma_scale_f32_32x16x128_f4 v[32:47], v[0:15], v[16:23], 0, ";
  const uint32_t ones = 0x2222'2222;
  wave.s[0] = 0xffff'ff80;
  EXPECT_EQ(resultOf(wave, product + "s0, 0", ones, ones), bitsOf(256));
  const auto inFormat = [&](std::string_view format, uint32_t scale) {
    fill(wave, 50, 1, scale * 0x0101'0101);
    return resultOf(wave,
                    fmt::format("{0}v50, v50 matrix_a_scale_fmt:MATRIX_SCALE_FMT_{1} "
                                "matrix_b_scale_fmt:MATRIX_SCALE_FMT_{1}",
                                product, format),
                    ones, ones);
  };
  EXPECT_EQ(inFormat("E4M3", 0x3c), bitsOf(128 * 1.5 * 1.5));
  EXPECT_EQ(inFormat("E5M3", 0x82), bitsOf(128 * 2.5 * 2.5));
  EXPECT_EQ(inFormat("E8", 0xff), 0x7fc0'0000U);
}

TEST(MatrixProduct, OppositeScalesCancelWithoutOverflow) {
  TestWave wave("gfx950");
  fill(wave, 50, 1, 254);
  fill(wave, 51, 1, 0);
  const uint32_t sixes = 0x7777'7777;
  EXPECT_EQ(resultOf(wave, "v_mfma_scale_f32_16x16x128_f8f6f4 v[32:35], v[0:3], v[16:19], 0, v50, v51 cbsz:4 blgp:4",
                     sixes, sixes),
            bitsOf(128 * 36));
}

TEST(MatrixProduct, ExactNumericsRefuseWhatHasNoModel) {
  struct Refusal {
    const char* target;
    unsigned waveSize;
    const char* instruction;
  };
  for (const auto [target, waveSize, instruction] : std::initializer_list<Refusal>{
           {"gfx942", 64, "v_smfmac_f32_16x16x32_f16 v[32:35], v[0:1], v[16:19], v50"},
           {"gfx950", 64, "v_mfma_f32_16x16x16_f16 v[32:35], v[0:1], v[16:17], 0"},
           {"gfx1100", 32, "v_wmma_f32_16x16x16_f16 v[32:39], v[0:7], v[16:23], 0"},
           {"gfx1201", 64, "v_wmma_f32_16x16x16_f16 v[32:35], v[0:1], v[16:17], 0"},
           {"gfx1250", 32, "v_wmma_f32_16x16x4_f32 v[32:39], v[0:1], v[16:17], 0"},
       }) {
    TestWave wave(target, waveSize);
    wave.machine.numerics = lift::Numerics::Exact;
    const std::optional<Error> error = wave.tryRun(instruction);
    ASSERT_TRUE(error) << instruction;
    EXPECT_EQ(error->kind(), ErrorKind::Unsupported);
    EXPECT_TRUE(std::string_view(error->what()).contains(fmt::format("no published model says how {}", target)));
  }

  TestWave wave("gfx950");
  wave.machine.numerics = lift::Numerics::Exact;
  EXPECT_EQ(resultOf(wave, "v_mfma_i32_16x16x32_i8 v[32:35], v[0:1], v[16:17], 0", ~0U, ~0U), 32U);
}

TEST(MatrixProduct, Gfx1250LacksTheProductsOfGfx12) {
  TestWave wave("gfx1250");
  const auto error = wave.tryRun("v_wmma_f32_16x16x16_f16 v[32:39], v[0:3], v[16:19], 0");
  ASSERT_TRUE(error);
  EXPECT_TRUE(std::string_view(error->what()).contains("no instruction of gfx1250")) << error->what();
}

TEST(MatrixProduct, RefusesToBroadcastABlockThatIsNotThere) {
  TestWave wave("gfx942");
  for (const char* modifiers : {"cbsz:3", "cbsz:1 abid:2"}) {
    const auto error = wave.tryRun(fmt::format("v_mfma_f32_16x16x1_4b_f32 v[32:47], v0, v16, 0 {}", modifiers));
    ASSERT_TRUE(error) << modifiers;
    EXPECT_TRUE(std::string_view(error->what()).contains("name a block that the instruction does not have"));
  }
}

} // namespace
} // namespace drywave::test
