// Warps that go their own ways and wait for each other, on waves that hold one of them and on waves that hold two.
#include "kernels.h"

#include <functional>

namespace drywave::test {
namespace {

struct Scenario {
  std::string_view name, body;
  std::function<uint32_t(uint32_t thread, uint32_t lane, uint32_t warp)> expected;
};

constexpr uint32_t blockThreads = 128;

const std::vector<Scenario> scenarios{
    {"halvesBranchApart", R"(
       @%odd bra ODD;
       shfl.sync.bfly.b32 %result, %t, 1, 31, -1;
       bra DONE;
     ODD:
       mov.u32 %r1, 33;
       shfl.sync.down.b32 %r2, %t, %r1, 31, -1;
       setp.lt.u32 %p0, %lane, %warp;
       vote.sync.ballot.b32 %r3, %p0, -1;
       redux.sync.add.u32 %r4, %t, -1;
       mad.lo.u32 %result, %r3, 256, %r2;
       mad.lo.u32 %result, %r4, 65536, %result;
     DONE:)",
     [](auto thread, auto lane, auto warp) {
       const uint32_t sum = 32 * 32 * warp + 496;
       return warp % 2 == 0 ? thread ^ 1 : sum << 16 | ((1U << warp) - 1) << 8 | (lane == 31 ? thread : thread + 1);
     }},
    {"halvesLoopApart", R"(
       mov.u32 %result, %t;
       mov.u32 %r1, 0;
     LOOP:
       add.u32 %r2, %lane, 1;
       shfl.sync.idx.b32 %result, %result, %r2, 31, -1;
       add.u32 %r1, %r1, 1;
       setp.le.u32 %p0, %r1, %warp;
       @%p0 bra LOOP;)",
     [](auto, auto lane, auto warp) { return 32 * warp + (lane + warp + 1) % 32; }},
    {"groupsKeepToTheirMasks", R"(
       setp.lt.u32 %p0, %lane, 8;
       @%p0 bra FEW;
       redux.sync.max.u32 %result, %t, 0xffffff00;
       bra DONE;
     FEW:
       redux.sync.max.u32 %result, %t, 0xff;
     DONE:)",
     [](auto, auto lane, auto warp) { return 32 * warp + (lane < 8 ? 7 : 31); }},
    {"halvesMeetFromTwoBarriers", R"(
       xor.b32 %r1, %t, 32;
       mad.lo.u32 %r1, %r1, 4, %tile;
       @%odd bra ODD;
       st.shared.u32 [%own], %t;
       bar.sync 0;
       ld.shared.u32 %result, [%r1];
       bra DONE;
     ODD:
       add.u32 %r2, %t, 1000;
       st.shared.u32 [%own], %r2;
       bar.sync 0;
       ld.shared.u32 %r2, [%r1];
       mul.lo.u32 %result, %r2, 3;
     DONE:)",
     [](auto thread, auto, auto warp) { return warp % 2 == 0 ? thread + 1032 : 3 * (thread - 32); }},
    {"lanesMeetFromTwoBarriers", R"(
       xor.b32 %r1, %t, 33;
       mad.lo.u32 %r1, %r1, 4, %tile;
       and.b32 %r3, %t, 1;
       setp.ne.u32 %p0, %r3, 0;
       @%p0 bra ODD;
       st.shared.u32 [%own], %t;
       barrier.sync 0;
       ld.shared.u32 %result, [%r1];
       bra DONE;
     ODD:
       st.shared.u32 [%own], %lane;
       barrier.sync 0;
       ld.shared.u32 %r2, [%r1];
       mul.lo.u32 %result, %r2, 3;
     DONE:)",
     [](auto thread, auto lane, auto) { return thread % 2 == 0 ? lane ^ 1 : 3 * (thread ^ 33); }},
    {"producersAndConsumers", R"(
       and.b32 %r1, %warp, 2;
       add.u32 %r2, %r1, 1;
       mov.u32 %r3, 0;
       @%odd bra CONSUME;
     PRODUCE:
       add.u32 %r4, %t, %r3;
       st.shared.u32 [%own], %r4;
       bar.arrive %r1, 64;
       bar.sync %r2, 64;
       add.u32 %r3, %r3, 1;
       setp.lt.u32 %p0, %r3, 5;
       @%p0 bra PRODUCE;
       bra DONE;
     CONSUME:
       bar.sync %r1, 64;
       ld.shared.u32 %r4, [%own+-128];
       bar.arrive %r2, 64;
       add.u32 %result, %result, %r4;
       add.u32 %r3, %r3, 1;
       setp.lt.u32 %p0, %r3, 5;
       @%p0 bra CONSUME;
     DONE:)",
     [](auto thread, auto, auto warp) { return warp % 2 == 0 ? 0 : 5 * (thread - 32) + 10; }},
    {"arrivalsMeetABarrierWithNoCount", R"(
       @%odd bra ODD;
       bar.sync 3;
       ld.shared.u32 %result, [%own+128];
       bra DONE;
     ODD:
       st.shared.u32 [%own], %t;
       bar.arrive 3, 128;
     DONE:)",
     [](auto thread, auto, auto warp) { return warp % 2 == 0 ? thread + 32 : 0; }},
    {"barriersCountAcrossWaves", R"(
       setp.lt.u32 %p0, %lane, %warp;
       selp.u32 %r1, 5, 6, %odd;
       bar.red.popc.u32 %r2, %r1, 64, %p0;
       bar.red.popc.u32 %r3, 0, %p0;
       mad.lo.u32 %result, %r3, 100, %r2;)",
     [](auto, auto, auto warp) { return 600 + (warp % 2 == 0 ? 2 : 4); }},
    {"exitedThreadsDoNotCount", R"(
       setp.ge.u32 %p0, %t, 40;
       @%p0 exit;
       bar.red.popc.u32 %result, 0, !%p0;)",
     [](auto thread, auto, auto) { return thread < 40 ? 40 : 0; }},
    {"warpsPollEachOther", R"(
       st.shared.u32 [%own], 0;
       bar.sync 0;
       setp.ne.u32 %p0, %lane, 0;
       @%p0 bra SHARE;
       setp.eq.u32 %p1, %warp, 3;
       @%p1 bra PASS;
     POLL:
       ld.volatile.shared.u32 %r1, [%own+128];
       setp.eq.u32 %p1, %r1, 0;
       @%p1 bra POLL;
     PASS:
       add.u32 %r2, %r1, 7;
       st.volatile.shared.u32 [%own], %r2;
     SHARE:
       shfl.sync.idx.b32 %result, %r2, 0, 31, -1;)",
     [](auto, auto, auto warp) { return 7 * (4 - warp); }},
    {"warpsShareALock", R"(
       st.shared.u32 [%own], 0;
       bar.sync 0;
       setp.ne.u32 %p0, %lane, 0;
       @%p0 bra DONE;
     TRY:
       atom.shared.cas.b32 %r1, [tile], 0, 1;
       setp.ne.u32 %p1, %r1, 0;
       @%p1 bra TRY;
       membar.cta;
       ld.volatile.shared.u32 %r2, [tile+4];
       add.u32 %r2, %r2, %t;
       st.volatile.shared.u32 [tile+4], %r2;
       membar.cta;
       atom.shared.exch.b32 %r1, [tile], 0;
     DONE:
       bar.sync 0;
       ld.shared.u32 %result, [tile+4];)",
     [](auto, auto, auto) { return 32 + 64 + 96; }},
};

class WarpModel : public testing::TestWithParam<std::pair<const char*, const char*>> {};

TEST_P(WarpModel, EachThreadGetsWhatPtxPrescribes) {
  std::string module(ptxHeader);
  for (const Scenario& scenario : scenarios)
    module += ptxKernel(scenario.name, scenario.body);
  TestDevice gpu(patientOptions(GetParam().first));
  gpu.compile("warps.ptx", module, {GetParam().second});
  for (const Scenario& scenario : scenarios) {
    std::vector<uint32_t> expected(blockThreads);
    uint32_t* results = gpu.upload(expected);
    gpu.launch(scenario.name, {1}, {blockThreads}, nullptr, results);
    for (uint32_t thread = 0; thread < blockThreads; ++thread)
      expected[thread] = scenario.expected(thread, thread % 32, thread / 32);
    EXPECT_EQ(std::vector(results, results + blockThreads), expected) << scenario.name;
  }
}

INSTANTIATE_TEST_SUITE_P(On, WarpModel,
                         testing::Values(std::pair{"gfx942", "-O3"}, std::pair{"gfx1201", "-O3"},
                                         std::pair{"gfx1100", "-mwavefrontsize64"}),
                         [](const auto& info) { return info.param.first; });

std::string meetingAfter(std::string_view condition) {
  return ptxKernel("k", fmt::format("{}\n@%p0 bra OTHER;\nshfl.sync.bfly.b32 %result, %t, 1, 31, -1;\nbra DONE;\n"
                                    "OTHER: shfl.sync.bfly.b32 %result, %lane, 1, 31, -1;\nDONE:",
                                    condition));
}

TEST(IndependentThreads, LanesThatMeetFromTwoPlacesAreRefused) {
  for (const char* condition : {"setp.lt.u32 %p0, %t, 16;", "and.b32 %r1, %t, 1; setp.eq.u32 %p0, %r1, 0;",
                                "mad.wide.u32 %a0, %t, 4, %in; ld.global.u32 %r1, [%a0]; setp.eq.u32 %p0, %r1, 0;"})
    EXPECT_EQ(refusalOf(meetingAfter(condition), "gfx1100"),
              "k.ptx:9: shfl.sync.bfly.b32: lanes of one warp would meet from here and from line 7, on the two sides "
              "of the branch in line 6; that needs independent thread scheduling");
  for (const char* condition : {"setp.lt.u32 %p0, %t, 64;", "setp.gt.u32 %p0, %t, 31;", "setp.eq.u32 %p0, %warp, 2;"})
    EXPECT_EQ(refusalOf(meetingAfter(condition), "gfx942"), "no error");
}

TEST(IndependentThreads, WhatOnlyShowsAtRunTimeTraps) {
  TestDevice gpu("gfx942");
  gpu.compile("meet.ptx", std::string(ptxHeader) + meetingAfter("cvt.u32.u64 %r1, %in; setp.lt.u32 %p0, %t, %r1;"));
  uint32_t* results = gpu.allocate<uint32_t>(64);
  gpu.launch("k", {1}, {64}, uint64_t{32}, results);
  EXPECT_EQ(results[40], 41);
  EXPECT_THROW(gpu.launch("k", {1}, {64}, uint64_t{33}, results), device::KernelFault);
}

TEST(IndependentThreads, ALockThatAllLanesSpinForIsRefused) {
  EXPECT_THAT(refusalOf(ptxKernel("k", "TRY: atom.global.cas.b32 %r1, [%in], 0, 1; setp.ne.u32 %p0, %r1, 0;\n"
                                       "@%p0 bra TRY; atom.global.exch.b32 %r1, [%in], 0;"),
                        "gfx1100"),
              HasSubstr("k.ptx:5: atom.global.cas.b32: the lanes of a warp spin for a lock"));
  // Some lane succeeds in each round of this loop, and needs no other to leave it first.
  EXPECT_EQ(
      refusalOf(ptxKernel("k", "TRY: mov.b32 %r2, %r1; add.u32 %r3, %r2, 1;\n"
                               "atom.global.cas.b32 %r1, [%in], %r2, %r3; setp.ne.u32 %p0, %r1, %r2; @%p0 bra TRY;"),
                "gfx1100"),
      "no error");
}

TEST(NamedBarriers, InAFunctionTheyNeedAWaveForEachWarp) {
  const std::string module = ".func wait() {\nbar.sync 1, 64; ret; }\n" + ptxKernel("k", "call wait;");
  EXPECT_THAT(refusalOf(module, "gfx942"), HasSubstr("k.ptx:5: bar.sync: on gfx942 two warps share a wave"));
  EXPECT_EQ(refusalOf(module, "gfx1100"), "no error");
}

TEST(NamedBarriers, BadNamesAndCountsAreErrors) {
  EXPECT_THAT(refusalOf(ptxKernel("k", "bar.sync 16;"), "gfx942"), HasSubstr("from 0 to 15"));
  EXPECT_THAT(refusalOf(ptxKernel("k", "bar.sync 1, 48;"), "gfx942"), HasSubstr("whole warps"));
}

TEST(Turns, AreOnlyTakenWhereWarpsMayWaitApart) {
  const auto takesTurns = [](std::string_view body) {
    const ptx::Module module = ptx::parse(std::string(ptxHeader) + ptxKernel("k", body), "k.ptx");
    return ptx::printHip(ptx::lower(module)).contains("nextTurn(");
  };
  EXPECT_FALSE(takesTurns("ld.global.u32 %r1, [%in]; LOOP: bar.sync 0; @%odd st.shared.u32 [%own], %r1; bar.sync 0;"
                          "sub.u32 %r1, %r1, 1; setp.ne.u32 %p0, %r1, 0; @%p0 bra LOOP;"));
  EXPECT_FALSE(takesTurns("@%odd ret; bar.sync 0; bar.sync 0;"));
  EXPECT_TRUE(takesTurns("@%odd bra LATE; bar.sync 0; LATE: bar.sync 0;"));
}

} // namespace
} // namespace drywave::test
