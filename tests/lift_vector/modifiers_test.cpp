// Each way of reading a source or writing a result, on values that are easy to check by eye.
#include "support/test_wave.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

constexpr uint32_t defaultMode = 0x3f0, withoutDx10Clamp = 0x2f0, flushingWithoutIeee = 0x100,
                   withOverflowLimit = 0x8003f0;

/// v0 and v1 start as 0xaaaabbbb and 0xccccdddd. The sources go to v2 onwards, and to s2 onwards too.
struct Example {
  const char* target;
  const char* assembly;
  std::vector<uint32_t> sources;
  uint64_t expected; ///< In v0, or in v[0:1] when it does not fit.
  uint32_t mode = defaultMode;
};

void expectExamples(const std::vector<Example>& examples) {
  for (const Example& example : examples) {
    TestWave wave(example.target);
    wave.mode = example.mode;
    wave.setV64(0, [](unsigned) { return 0xccccdddd'aaaabbbb; });
    for (unsigned i = 0; i < example.sources.size(); ++i)
      wave.setV(2 + i, [&](unsigned) { return wave.s[2 + i] = example.sources[i]; });
    const std::optional<Error> error = wave.tryRun(example.assembly);
    const uint64_t actual = example.expected > UINT32_MAX ? wave.v64(0, 5) : wave.v(0)[5];
    EXPECT_EQ(error ? error->what() : fmt::format("{:#x}", actual), fmt::format("{:#x}", example.expected))
        << example.target << ": " << example.assembly;
  }
}

constexpr uint32_t half = 0x3f000000, one = 0x3f800000, two = 0x40000000, three = 0x40400000, six = 0x40c00000;
constexpr uint32_t minus = 0x80000000, nan = 0x7fc00000;
// Pairs of halves, named from high to low.
constexpr uint32_t twoOne = 0x4000'3c00, fourThree = 0x4400'4200;

TEST(Modifiers, NegAndAbs) {
  expectExamples({
      {"gfx942", "v_add_f32 v0, -v2, |v3|", {one, minus | three}, two},
      {"gfx942", "v_mul_f32 v0, -|s2|, neg(2.0)", {minus | three}, six},
      {"gfx1100", "v_add_f64 v[0:1], -v[2:3], |s[4:5]|", {0, 0x3ff00000, 0, 0xc0080000}, 0x40000000'00000000},
      {"gfx1100", "v_add_f16 v0.l, -v2.h, |v3.l|", {twoOne, 0xc200}, 0xaaaa3c00},
      {"gfx942", "v_cndmask_b32 v0, -|v2|, v3, vcc", {0x7f800001, 0}, 0xff800001},
      {"gfx1100", "v_cndmask_b16 v0.h, -v2.l, v3.l, vcc_lo", {0x1234, 0}, 0x9234bbbb},
      {"gfx1250",
       "v_dual_add_f32 v0, -v2, v3 :: v_dual_cndmask_b32 v1, v3, -v4, s2",
       {one | 32, one | 32, two},
       0xc0000000'00000000},
  });
}

TEST(Modifiers, FloatClamp) {
  expectExamples({
      {"gfx942", "v_add_f32 v0, v2, v3 clamp", {one, two}, one},
      {"gfx942", "v_mul_f32 v0, v2, v3 clamp", {half, one}, half},
      {"gfx942", "v_mul_f32 v0, v2, v3 clamp", {minus, one}, 0},
      {"gfx942", "v_add_f32 v0, v2, v3 clamp", {nan, one}, 0},
      {"gfx942", "v_add_f32 v0, v2, v3 clamp", {nan, one}, nan, withoutDx10Clamp},
      {"gfx1201", "v_add_f32 v0, v2, v3 clamp", {nan, one}, 0, 0xf0},
      {"gfx942", "v_max_f64 v[0:1], 4.0, 4.0 clamp", {}, 0x3ff00000'00000000},
      {"gfx942", "v_pk_add_f16 v0, v2, v3 neg_lo:[1,1] clamp", {twoOne, fourThree}, 0x3c000000},
      {"gfx942", "v_cvt_pkrtz_f16_f32 v0, v2, v3 clamp", {half, two}, 0x3c003800},
  });
}

TEST(Modifiers, OutputModifier) {
  expectExamples({
      {"gfx942", "v_add_f32 v0, v2, v3 mul:2", {one, two}, six, flushingWithoutIeee},
      {"gfx942", "v_add_f32 v0, v2, 0 div:2", {six}, three, flushingWithoutIeee},
      {"gfx942", "v_add_f32 v0, v2, 0 clamp mul:4", {half}, one, flushingWithoutIeee},
      {"gfx942", "v_mul_f32 v0, v2, 1.0 mul:2", {minus}, 0, flushingWithoutIeee},
      {"gfx942", "v_add_f16 v0, v2, 0 mul:4", {twoOne}, 0x4400, flushingWithoutIeee},
      // Ignored in IEEE mode and with denormals, until gfx12.
      {"gfx942", "v_add_f32 v0, v2, v3 mul:2", {one, two}, three, 0x300},
      {"gfx1100", "v_add_f32 v0, v2, v3 mul:2", {one, two}, three, 0x1f0},
      {"gfx1201", "v_add_f32 v0, v2, v3 mul:2", {one, two}, six},
      {"gfx1201", "v_add_f32 v0, v2, 0 div:2", {0x00800000}, 0},
  });
}

TEST(Modifiers, HalfOverflowMode) {
  expectExamples({
      {"gfx942", "v_mul_f16 v0, v2, -4.0", {0x7800}, 0xfbff, withOverflowLimit},
      {"gfx942", "v_mul_f16 v0, v2, -4.0", {0x7c00}, 0xfc00, withOverflowLimit},
      {"gfx942", "v_pk_add_f16 v0, v2, v2", {0x7800'3c00}, 0x7bff'4000, withOverflowLimit},
      {"gfx942", "v_cvt_f16_f32 v0, v2", {0x7f000000}, 0x7bff, withOverflowLimit},
      {"gfx942", "v_rcp_f16 v0, v2", {1}, 0x7bff, withOverflowLimit},
      {"gfx942", "v_rcp_f16 v0, v2", {0}, 0x7c00, withOverflowLimit},
  });
}

TEST(Modifiers, Halves) {
  expectExamples({
      {"gfx942", "v_add_f16 v0, v2, v3", {twoOne, fourThree}, 0x00004400},
      {"gfx1030", "v_add_f16 v0, v2, v3", {twoOne, fourThree}, 0xaaaa4400},
      {"gfx942", "v_mad_u16 v0, v2, v3, v4 op_sel:[1,0,1,0]", {0x20001, 0x40003, 0x60005}, 0xaaaa000c},
      {"gfx942", "v_mad_u16 v0, v2, v3, v4 op_sel:[0,1,0,1]", {0x20001, 0x40003, 0x60005}, 0x0009bbbb},
      {"gfx942", "v_add_i16 v0, v2, v3 op_sel:[1,1,1]", {0x20001, 0x40003}, 0x0006bbbb},
      {"gfx942", "v_pack_b32_f16 v0, v2, -v3 op_sel:[1,0,0]", {twoOne, fourThree}, 0xc2004000},
      {"gfx942", "v_mad_i32_i16 v0, v2, v3, 1 op_sel:[1,0,0,0]", {0xfffe0001, 3}, 0xfffffffb},
      {"gfx1100", "v_add_f16 v0.h, v2.h, v3.l", {twoOne, fourThree}, 0x4500bbbb},
      {"gfx1201", "v_add_f16_e64 v0.h, v2.l, v3.h", {twoOne, fourThree}, 0x4500bbbb},
      {"gfx1100", "v_add_f16_e64 v0.l, s2, v3.l op_sel:[1,0,0]", {twoOne, fourThree}, 0xaaaa4500},
      {"gfx1100", "v_mov_b32 v0, v2\nv_fmac_f16 v0.h, v3.l, v3.h", {twoOne, fourThree}, 0x4b003c00},
      {"gfx1100", "v_mov_b32 v0, v2\nv_fmac_f16_e64 v0.h, v3.l, v3.h", {twoOne, fourThree}, 0x4b003c00},
      {"gfx1100", "v_cvt_f32_f16 v0, v2.h", {twoOne}, two},
      {"gfx1100", "v_cvt_f16_f32_e64 v0.h, v2", {two}, 0x4000bbbb},
      {"gfx1100", "v_alignbit_b32 v0, v2, v3, v4.h", {0x12, 0x34000000, 0x80004}, 0x12340000},
      {"gfx1100", "v_cmp_lt_u16 vcc_lo, v2.h, v2.l\nv_mov_b32 v0, vcc_lo", {0x10002}, 0xffffffff},
      {"gfx950", "v_ashr_pk_u8_i32 v0, v2, v3, 1 op_sel:[0,0,0,1]", {4, 6}, 0x0302bbbb},
  });
}

TEST(Modifiers, Constants) {
  expectExamples({
      {"gfx942", "v_add_f16 v0, 1.0, v2", {twoOne}, 0x4000},
      {"gfx942", "v_add_f16 v0, 0x4200, v2", {twoOne}, 0x4400},
      {"gfx942", "v_mul_f16 v0, 0.15915494, v2", {twoOne}, 0x3118},
      {"gfx942", "v_add_u16 v0, -1, v2", {5}, 4},
      {"gfx942", "v_add_u32 v0, 1.0, v2", {5}, one + 5},
      {"gfx1100", "v_add_f64 v[0:1], 0x40080000, 0", {}, 0x40080000'00000000},
      {"gfx1100", "v_mul_f64 v[0:1], 0.15915494309189532, 1.0", {}, 0x3fc45f30'6dc9c882},
      {"gfx1100", "v_lshlrev_b64 v[0:1], 4, -2", {}, 0xffffffff'ffffffe0},
      {"gfx1100", "v_lshlrev_b64 v[0:1], 4, 0x80000000", {}, 0x8'00000000},
      {"gfx1250", "v_mov_b64 v[0:1], 0x123456789a", {}, 0x12'3456789a},
      {"gfx1250", "v_rcp_bf16 v0.l, 2.0", {}, 0xaaaa3f00},
  });
}

TEST(Modifiers, SubDwordAddressing) {
  expectExamples({
      {"gfx942", "v_add_u32_sdwa v0, v2, v3 src0_sel:BYTE_2 src1_sel:WORD_1", {0x11f23344, 0x80010000}, 0x80f3},
      {"gfx942",
       "v_add_u32_sdwa v0, sext(v2), sext(s3) src0_sel:BYTE_2 src1_sel:WORD_0",
       {0x11f23344, 0xffff},
       0xfffffff1},
      {"gfx942", "v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_PAD src0_sel:BYTE_3", {0x81223344}, 0x8100},
      {"gfx942",
       "v_mov_b32_sdwa v0, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT src0_sel:BYTE_3",
       {0x81223344},
       0xffff8100},
      {"gfx942",
       "v_mov_b32_sdwa v0, v2 dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_0",
       {0x81223344},
       0xaa44bbbb},
      {"gfx942",
       "v_add_f16_sdwa v0, -v2, v3 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_0",
       {twoOne, fourThree},
       0x3c000000},
      {"gfx1030",
       "v_add_f16_sdwa v0, v2, v3 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:DWORD",
       {twoOne, fourThree},
       0x4500},
      {"gfx1030", "v_cvt_f16_f32_sdwa v0, v2 dst_sel:WORD_0 dst_unused:UNUSED_PRESERVE", {two}, 0xaaaa4000},
      {"gfx942", "v_max_i16_sdwa v0, sext(v2), v3 dst_unused:UNUSED_PAD src0_sel:BYTE_1", {0xfe00, 0xfff0}, 0xfffe},
      {"gfx942",
       "v_add_u16_sdwa v0, v2, v2 clamp dst_unused:UNUSED_PAD src0_sel:WORD_1 src1_sel:WORD_1",
       {0x90000000},
       0xffff},
      {"gfx942",
       "v_cmp_eq_u32_sdwa s[8:9], v2, v3 src0_sel:BYTE_1 src1_sel:DWORD\nv_mov_b32 v0, s9",
       {0x1234, 0x12},
       0xffffffff},
      {"gfx942",
       "v_add_co_u32_sdwa v0, vcc, sext(v2), v3 src0_sel:BYTE_0\nv_mov_b32 v1, vcc_hi",
       {0xff, 3},
       0xffffffff'00000002},
  });
}

TEST(Modifiers, PackedHalves) {
  expectExamples({
      {"gfx942", "v_pk_add_f16 v0, v2, v3 op_sel:[1,0] op_sel_hi:[0,1]", {twoOne, fourThree}, 0x4500'4500},
      {"gfx942", "v_pk_add_f16 v0, v2, s3 neg_lo:[1,0] neg_hi:[0,1]", {twoOne, fourThree}, 0xc000'4000},
      {"gfx942", "v_pk_add_f16 v0, v2, 1.0", {twoOne}, 0x4000'4000},
      {"gfx1100", "v_pk_add_f16 v0, v2, 1.0 op_sel_hi:[1,0]", {twoOne}, 0x4200'4000},
      {"gfx1100", "v_pk_add_f16 v0, v2, 0x44004200", {twoOne}, 0x4600'4400},
      {"gfx942", "v_pk_add_u16 v0, v2, 3", {0x20001}, 0x2'0004},
      {"gfx942", "v_pk_add_u16 v0, v2, -2", {0x20003}, 0x1'0001},
      {"gfx1100", "v_pk_add_u16 v0, v2, 1.0", {0x20003}, 0x3f82'0003},
      {"gfx1250", "v_pk_add_bf16 v0, v2, 2.0 op_sel_hi:[1,0]", {0x4000'3f80}, 0x4080'4040},
      {"gfx1030", "v_mov_b32 v0, 0\nv_pk_fmac_f16 v0, 2.0, v2", {twoOne}, 0x0000'4000},
      {"gfx1100", "v_mov_b32 v0, 0\nv_pk_fmac_f16 v0, 0x40004000, v2", {twoOne}, 0x4400'4000},
  });
}

TEST(Modifiers, PackedSingles) {
  auto pair = [](uint64_t highHalf, uint32_t lowHalf) { return highHalf << 32 | lowHalf; };
  expectExamples({
      {"gfx942",
       "v_pk_mul_f32 v[0:1], v[2:3], v[4:5] op_sel:[1,0] op_sel_hi:[0,1] neg_hi:[1,0]",
       {one, two, three, half},
       pair(minus | half, six)},
      {"gfx942", "v_pk_add_f32 v[0:1], v[2:3], 1.0 op_sel_hi:[1,0]", {one, two}, pair(three, two)},
      {"gfx942", "v_pk_mul_f32 v[0:1], v[2:3], s[4:5]", {one, two, three, half}, pair(one, three)},
      // The same instruction, which LLVM only assembles for gfx1250 with op_sel_hi clear.
      {"gfx1250", ".long 0xcc284000, 0x18000902", {one, two, three, half}, pair(six, three)},
      {"gfx942", "v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", {1, 2, 3, 4}, pair(3, 2)},
      {"gfx90a", "v_pk_mov_b32 v[0:1], s[2:3], s[2:3] op_sel:[0,1]", {1, 2}, pair(2, 1)},
  });
}

TEST(Modifiers, MixedPrecision) {
  expectExamples({
      {"gfx942", "v_fma_mix_f32 v0, v2, v3, v4", {two, two, two}, six},
      {"gfx942", "v_fma_mix_f32 v0, v2, v3, 2.0 op_sel:[0,1,0] op_sel_hi:[1,1,0]", {twoOne, fourThree}, six},
      {"gfx1100", "v_fma_mix_f32 v0, -v2, |v3|, 4.0 op_sel_hi:[1,0,1]", {twoOne, minus | three}, one},
      {"gfx942", "v_fma_mixlo_f16 v0, v2, v3, v4 op_sel_hi:[0,1,0]", {two, fourThree, one}, 0xaaaa4700},
      {"gfx1201", "v_fma_mixhi_f16 v0, v2, v3, v4 op_sel_hi:[0,1,0] clamp", {two, fourThree, one}, 0x3c00bbbb},
      {"gfx1250", "v_fma_mix_f32_bf16 v0, v2, v2, v3 op_sel:[1,0,0] op_sel_hi:[1,1,0]", {0x4000'3f80, one}, three},
      {"gfx1250", "v_fma_mixlo_bf16 v0, v2, 1.0, 0", {0x3f818000}, 0xaaaa3f82},
      {"gfx1250", "v_fma_mixhi_bf16 v0, v2, 1.0, 0", {0x3f808000}, 0x3f80bbbb},
  });
}

TEST(Modifiers, RegisterIndexing) {
  expectExamples({
      {"gfx942", "s_set_gpr_idx_on s2, gpr_idx(SRC0)\nv_mov_b32 v0, v2\ns_set_gpr_idx_off", {2, 10, 20}, 20},
      {"gfx942",
       "s_set_gpr_idx_on s2, gpr_idx(SRC1,SRC2)\nv_add3_u32 v0, v2, v2, v3\ns_set_gpr_idx_off",
       {1, 10, 20},
       31},
      {"gfx942", "s_set_gpr_idx_on s2, gpr_idx(DST)\nv_mov_b32 v0, v3\ns_set_gpr_idx_off", {1, 10}, 0xa'aaaabbbb},
      {"gfx908",
       "v_mov_b32 v1, 2.0\ns_set_gpr_idx_on s2, gpr_idx(DST)\nv_fmac_f32 v0, v3, v3\ns_set_gpr_idx_off",
       {1, two},
       0x40c00000'aaaabbbb},
  });
}

TEST(VectorAlu, BothHalvesOfADualIssueReadTheOldRegisters) {
  expectExamples({{"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0", {}, 0xaaaabbbb'ccccdddd}});
}

TEST(VectorAlu, OnlyANanThatStillSignalsBeatsANumber) {
  constexpr uint32_t signalling = 0x7f800001;
  expectExamples({
      {"gfx942", "v_max_f32 v0, v2, v3", {signalling, one}, nan},
      {"gfx942", "v_max_f32 v0, v2, v2", {signalling}, nan},
      {"gfx942", "v_max_f32 v2, v2, v2\nv_max_f32 v0, v2, v3", {signalling, one}, one},
      {"gfx942", "s_mov_b64 exec, -1\nv_add_f32 v3, v3, v3\nv_min_f32 v0, -|v2|, v3", {signalling, one}, nan},
      {"gfx942", "s_mov_b64 exec, -1\nv_add_f32 v2, v2, v3\nv_min_f32 v0, -v2, v3", {signalling, one}, one},
      // The low half of a computed single is no computed half.
      {"gfx942", "s_mov_b64 exec, -1\nv_mul_f32 v2, 2.0, v2\nv_max_f16 v0, v2, 1.0", {one | 0x7c01}, 0x7e00},
      {"gfx942", "s_mov_b64 exec, -1\nv_max_f32 v0, v2, v2", {minus | 1}, minus, flushingWithoutIeee},
  });
}

TEST(VectorAlu, ScalesByAChoiceOfConstants) {
  expectExamples({
      {"gfx942", "s_mov_b64 exec, -1\nv_cndmask_b32 v3, -1, 64, s[4:5]\nv_ldexp_f32 v0, v2, v3", {one, 0, 0, 0}, half},
      {"gfx942", "s_mov_b64 exec, -1\nv_cndmask_b32 v3, -1, 1, s[4:5]\nv_ldexp_f32 v0, v2, v3", {one, 0, 32, 0}, two},
  });
}

TEST(VectorAlu, PermutesHalfWordsAndTheirNeighbours) {
  expectExamples({
      {"gfx942", "v_perm_b32 v0, v2, v3, v4", {0x77665544, 0x33221100, 0x05040100}, 0x55441100},
      {"gfx942", "v_perm_b32 v0, v2, v3, v4", {0x77665544, 0x33221100, 0x07060302}, 0x77663322},
      {"gfx942", "v_perm_b32 v0, v2, v3, v4", {0x77665544, 0x33221100, 0x04030908}, 0x44330000},
  });
}

TEST(VectorAlu, InstructionsWithNoResultChangeNothing) {
  expectExamples({{"gfx1030", "v_nop\nv_pipeflush\nv_clrexcp", {}, 0xccccdddd'aaaabbbb}});
}

TEST(VectorAlu, ScalarFunctionsIgnoreExec) {
  TestWave wave("gfx1201");
  wave.exec = 0;
  wave.run("v_s_rcp_f32 s0, 2.0");
  EXPECT_EQ(wave.s[0], half);
}

TEST(VectorAlu, RefusesAModifierThatItDoesNotApply) {
  for (const char* assembly : {"v_cvt_i32_f32_e64 v0, v1 mul:2", "v_pk_fmac_f16_dpp v0, -v1, v2 row_shr:1"}) {
    const std::optional<Error> error = TestWave("gfx942").tryRun(assembly);
    ASSERT_TRUE(error) << assembly;
    EXPECT_EQ(error->kind(), ErrorKind::Unsupported) << error->what();
  }
}

} // namespace
} // namespace drywave::test
