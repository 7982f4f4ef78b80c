// Every expected count here was worked out from the kernel's text.
#include "profile/profiler.h"
#include "profile/traffic.h"
#include "support/test_device.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

using profile::Counts, profile::LaneAddress;

std::vector<LaneAddress> strided(unsigned lanes, uint64_t start, uint64_t stride) {
  std::vector<LaneAddress> addresses(lanes);
  for (unsigned lane = 0; lane < lanes; ++lane)
    addresses[lane] = {lane, start + lane * stride};
  return addresses;
}

TEST(Traffic, CountsSegmentsAndTheBytesThatAreWanted) {
  struct Case {
    uint64_t start, stride;
    unsigned bytes, segments, useful;
  };
  for (const Case& each : {Case{0, 4, 4, 4, 256},
                           {4, 4, 4, 5, 256},
                           {64, 0, 4, 1, 4},
                           {0, 8, 4, 8, 256},
                           {0, 4096, 1, 64, 64},
                           {60, 128, 8, 128, 512},
                           {0, 4, 16, 5, 268},
                           {1024, -4ULL, 4, 5, 256}}) {
    std::vector lanes = strided(64, each.start, each.stride);
    Counts counts;
    countSegments(lanes, each.bytes, counts);
    EXPECT_EQ(counts.segments, each.segments) << each.start << " + " << each.stride;
    EXPECT_EQ(counts.usefulBytes, each.useful) << each.start << " + " << each.stride;
  }
}

TEST(Traffic, CountsBankConflicts) {
  struct Case {
    uint64_t stride;
    unsigned bytes, banks, passes, conflicts;
  };
  for (const Case& each : {Case{4, 4, 32, 2, 0},
                           {0, 4, 32, 2, 0},
                           {1, 1, 32, 2, 0},
                           {8, 4, 32, 4, 2},
                           {128, 4, 32, 64, 62},
                           {132, 4, 32, 2, 0},
                           {128, 4, 64, 32, 31},
                           {8, 8, 32, 4, 0},
                           {16, 16, 32, 8, 0},
                           {32, 16, 32, 16, 8}}) {
    Counts counts;
    countLdsPasses(strided(64, 0, each.stride), each.bytes, each.banks, counts);
    EXPECT_EQ(counts.ldsPasses, each.passes) << each.stride << " by " << each.bytes;
    EXPECT_EQ(counts.ldsConflicts, each.conflicts) << each.stride << " by " << each.bytes;
  }
}

constexpr std::string_view source = R"hip(
__attribute__((device, noinline)) void callee() { asm volatile("s_nop 5"); }

extern "C" __attribute__((global)) void marked(int* out, int rounds) {
  __attribute__((shared)) volatile int tile[64 * 32];
  const int thread = __builtin_amdgcn_workitem_id_x();
  for (int round = 0; round < rounds; ++round)
    asm volatile("s_nop 1");
  if (thread < 10)
    asm volatile("v_nop");
  if (rounds == 99)
    asm volatile("s_nop 3");
  if (thread < 64)
    asm volatile("ds_write_b32 %0, %0" : : "v"(128 * thread), "v"(tile));
  out[2 * thread] = 1;
  callee();
})hip";

class Profiles : public testing::TestWithParam<device::Engine> {};

TEST_P(Profiles, CountEachInstructionOfEachWave) {
  TestDevice gpu({.engine = GetParam(), .threads = 2});
  profile::Profiler profiler;
  gpu.device.attach(profiler);
  gpu.compile("marked.hip", source);
  int* out = gpu.allocate<int>(200);
  gpu.launch("marked", {3}, {100}, out, 7);
  gpu.launch("marked", {1}, {100}, out, 2);
  EXPECT_EQ(out[198], 1);

  const profile::Profile profile = profile::Profile::fromJson(profiler.profile().json());
  ASSERT_EQ(profile.kernels.size(), 1);
  const profile::Kernel& kernel = profile.kernels.front();
  const auto countsOf = [&](std::string_view start) {
    Counts sum;
    for (const auto& [address, instruction] : kernel.instructions)
      if (instruction.text.starts_with(start))
        sum += instruction.counts;
    return sum;
  };
  EXPECT_EQ(kernel.launches, 2);
  EXPECT_EQ(kernel.waves, 8);
  EXPECT_EQ(countsOf("s_endpgm").executions, 8);
  EXPECT_EQ(countsOf("s_nop 1").executions, 6 * 7 + 2 * 2);
  EXPECT_EQ(countsOf("s_nop 3").executions, 0);
  EXPECT_EQ(countsOf("s_nop 5").threads, 400);
  EXPECT_EQ(countsOf("v_nop").activeVectorLanes, 40);
  EXPECT_EQ(countsOf("ds_write").ldsConflicts, 4 * 62);
  EXPECT_EQ(countsOf("global_store").usefulBytes, 4 * 400);
  EXPECT_EQ(countsOf("global_store").segments, 4 * 13);
  EXPECT_EQ(countsOf("global_store").vectorLanes, 8 * 64);

  const std::string& file = profile.coverage.begin()->first.file;
  EXPECT_EQ(profile.coverage.at({file, 10}), 40);
  EXPECT_EQ(profile.coverage.at({file, 12}), 0);
}

TEST(Profile, FollowsJumpsWithinABlock) {
  TestDevice gpu("gfx942");
  profile::Profiler profiler;
  gpu.device.attach(profiler);
  gpu.compile("loop.ll", R"(define amdgpu_kernel void @loop() {
    call void asm sideeffect "s_mov_b32 s0, 5\0A1: s_nop 0\0As_branch 2f\0As_nop 0\0A2: s_sub_u32 s0, s0, 1\0As_cbranch_scc0 1b", "~{s0}"()
    ret void
  })");
  gpu.launch("loop", {1}, {128});
  EXPECT_EQ(profiler.profile().kernels.at(0).total().executions, 2 * (1 + 6 * 4 + 1));
}

INSTANTIATE_TEST_SUITE_P(, Profiles, testing::Values(device::Engine::Interpreter, device::Engine::Jit),
                         [](const auto& info) { return info.param == device::Engine::Jit ? "jit" : "interp"; });

} // namespace
} // namespace drywave::test
