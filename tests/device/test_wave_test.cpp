// The rig for instruction tests must itself notice what goes wrong.
#include "support/test_wave.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

TEST(TestWave, CarriesStateInAndOutOnEveryGeneration) {
  for (const char* target : {"gfx908", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"}) {
    TestWave wave(target);
    wave.setV(0, [](unsigned lane) { return lane; });
    wave.s[4] = 0x100;
    wave.exec = 0b110;
    wave.run("v_or_b32 v1, s4, v0\n s_mov_b32 m0, s4\n s_cmp_eq_u32 s4, 0x100", Engines::Both);
    EXPECT_EQ(std::vector(wave.v(1).begin(), wave.v(1).begin() + 4), (std::vector<uint32_t>{0, 0x101, 0x102, 0}));
    EXPECT_EQ(wave.m0, 0x100);
    EXPECT_TRUE(wave.scc);
  }
  EXPECT_TRUE(mnemonicsRun().contains("v_or_b32"));
}

TEST(TestWave, ReportsBadTextBadAccessesAndEndlessLoops) {
  TestWave wave("gfx942");
  EXPECT_EQ(wave.tryRun("v_nonsense v0").value().kind(), ErrorKind::InvalidInput);
  EXPECT_EQ(wave.tryRun("global_store_dword v[0:1], v0, off", Engines::Both).value().kind(), ErrorKind::KernelFault);
  EXPECT_TRUE(wave.stop.write);
  EXPECT_EQ(wave.tryRun("again: s_sleep 1\n s_branch again").value().kind(), ErrorKind::KernelFault);
}

TEST(TestWave, NoticesWhenTheEnginesDisagree) {
  TestWave wave("gfx942");
  EXPECT_THROW(wave.run("s_memrealtime s[0:1]", Engines::Both), std::logic_error);
}

} // namespace
} // namespace drywave::test
