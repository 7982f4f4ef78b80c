#include "support/test_wave.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

constexpr int nowhere = -1;
constexpr uint32_t untouched = 0xdead;
constexpr uint64_t someLanes = 0xf7bd'eeff'7fdb'b6fd;

struct Control {
  const char* target;
  std::string text;
  std::function<int(int lane)> source;
};

/// The lane `step` places along the same group of `size`.
int along(int lane, int step, int size) {
  return lane % size + step >= 0 && lane % size + step < size ? lane + step : nowhere;
}
int around(int lane, int step, int size) { return lane / size * size + (lane + step + size) % size; }

const Control controls[] = {
    {"gfx942", "quad_perm:[3,0,0,2]", [](int lane) { return lane / 4 * 4 + std::array{3, 0, 0, 2}[lane % 4]; }},
    {"gfx942", "row_shl:3", [](int lane) { return along(lane, 3, 16); }},
    {"gfx1100", "row_shr:5", [](int lane) { return along(lane, -5, 16); }},
    {"gfx1030", "row_ror:7", [](int lane) { return around(lane, -7, 16); }},
    {"gfx942", "wave_shl:1", [](int lane) { return along(lane, 1, 64); }},
    {"gfx942", "wave_shr:1", [](int lane) { return along(lane, -1, 64); }},
    {"gfx942", "wave_rol:1", [](int lane) { return around(lane, 1, 64); }},
    {"gfx942", "wave_ror:1", [](int lane) { return around(lane, -1, 64); }},
    {"gfx908", "row_mirror", [](int lane) { return lane / 16 * 16 + 15 - lane % 16; }},
    {"gfx1201", "row_half_mirror", [](int lane) { return lane / 8 * 8 + 7 - lane % 8; }},
    {"gfx942", "row_bcast:15", [](int lane) { return lane < 16 ? nowhere : lane / 16 * 16 - 1; }},
    {"gfx942", "row_bcast:31", [](int lane) { return lane < 32 ? nowhere : 31; }},
    {"gfx90a", "row_newbcast:9", [](int lane) { return lane / 16 * 16 + 9; }},
    {"gfx1250", "row_share:0", [](int lane) { return lane / 16 * 16; }},
    {"gfx1100", "row_xmask:6", [](int lane) { return lane ^ 6; }},
};

bool has(uint64_t mask, int bit) { return (mask >> bit & 1) != 0; }

TestWave& prepare(TestWave& wave) {
  wave.exec = someLanes & (~uint64_t{0} >> (64 - wave.waveSize()));
  wave.setV(0, [](unsigned) { return untouched; });
  wave.setV(1, [](unsigned) { return untouched; });
  wave.setV(2, [](unsigned lane) { return 100 + lane; });
  wave.setV(3, [](unsigned lane) { return 1000 * lane; });
  return wave;
}

struct Options {
  unsigned rows = 15, banks = 15;
  bool readsZero = false, fetchesInactive = false;
};

void expectRoute(const Control& control, unsigned waveSize, Options options) {
  TestWave wave(control.target, waveSize);
  const std::string text = fmt::format(
      "{} v0, v2, v3 {} row_mask:{} bank_mask:{} {} {}",
      wave.target().has(target::Feature::Wave32) ? "v_add_nc_u32_dpp" : "v_add_u32_dpp", control.text, options.rows,
      options.banks, options.readsZero ? "bound_ctrl:1" : "", options.fetchesInactive ? "fi:1" : "");
  prepare(wave).run(text);
  for (int lane = 0; lane < int(waveSize); ++lane) {
    const int source = control.source(lane);
    const bool found = source != nowhere && (options.fetchesInactive || has(someLanes, source));
    const bool writes = has(someLanes, lane) && has(options.rows, lane / 16) && has(options.banks, lane % 16 / 4) &&
                        (found || options.readsZero);
    ASSERT_EQ(wave.v(0)[lane], writes ? (found ? 100 + source : 0) + 1000 * lane : untouched)
        << text << ", lane " << lane;
  }
}

TEST(Dpp, EveryControlWithMasksAndBounds) {
  for (const Control& control : controls)
    for (unsigned waveSize : {32, 64}) {
      const target::Target& target = *target::findTarget(control.target);
      if (!target.hasWaveSize(waveSize))
        continue;
      for (Options options : {Options{}, {0xa, 0xf}, {0xd, 0x6, true}, {.readsZero = true}})
        expectRoute(control, waveSize, options);
      if (target.has(target::Feature::Wave32))
        for (bool readsZero : {false, true})
          expectRoute(control, waveSize, {.readsZero = readsZero, .fetchesInactive = true});
    }
}

TEST(Dpp, EightLanesReadZeroFromInactiveOnesUnlessFetching) {
  constexpr std::array picks = {7, 1, 1, 0, 6, 2, 5, 3};
  TestWave wave("gfx1100");
  prepare(wave).run(
      "v_mov_b32_dpp v0, v2 dpp8:[7,1,1,0,6,2,5,3]\nv_add3_u32_e64_dpp v1, v2, v3, 0 dpp8:[7,1,1,0,6,2,5,3] fi:1");
  for (int lane = 0; lane < 32; ++lane) {
    const int source = lane / 8 * 8 + picks[lane % 8];
    EXPECT_EQ(wave.v(0)[lane], !has(someLanes, lane) ? untouched : has(someLanes, source) ? 100 + source : 0);
    EXPECT_EQ(wave.v(1)[lane], has(someLanes, lane) ? 100 + source + 1000 * lane : untouched);
  }
}

TEST(Dpp, MovesBothDwordsOfAWideSource) {
  TestWave wave("gfx942");
  prepare(wave).run("v_mov_b64_dpp v[0:1], v[2:3] row_newbcast:3 row_mask:0xf bank_mask:0xf");
  EXPECT_EQ(wave.v64(0, 20), uint64_t{19000} << 32 | 119);
}

TEST(Dpp, LanesThatSitOutGiveZeroInAMask) {
  TestWave wave("gfx1100");
  prepare(wave).exec = 0xffffffff;
  wave.run("v_cmp_ne_u32_dpp vcc_lo, v2, v0 row_shr:2 row_mask:0xf bank_mask:0x7");
  EXPECT_EQ(wave.vcc, 0x0ffc0ffc);
  wave.run("v_sub_co_u32_e64_dpp v0, s4, v2, v1 row_shl:1 row_mask:0x2 bank_mask:0xf");
  EXPECT_EQ(wave.s[4], 0x7fff0000);
}

TEST(Dpp, NegatesAfterFetching) {
  TestWave wave("gfx942");
  prepare(wave).run("v_mul_f32_dpp v0, -v2, v4 row_shr:1 row_mask:0xf bank_mask:0xf bound_ctrl:1");
  EXPECT_EQ(wave.v(0)[0], 0x80000000);
}

} // namespace
} // namespace drywave::test
