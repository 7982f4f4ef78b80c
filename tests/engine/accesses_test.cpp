// The cases in which generated code must give up its direct way to memory, or must take care on it.

#include "support/test_wave.h"

#include <gtest/gtest.h>

#include <atomic>
#include <numeric>
#include <thread>

namespace drywave::test {
namespace {

constexpr unsigned waveLanes = 64;

class Accesses : public testing::TestWithParam<Engines> {
protected:
  Accesses() {
    std::iota(numbers.begin(), numbers.end(), 1000);
    data = wave.upload(numbers);
    wave.setS64(0, data);
  }

  /// Runs `body` with the lane's number in v0, first with nothing known of memory and then again.
  void runTwice(const std::string& body) {
    wave.run(
        "s_mov_b64 s[10:11], exec\ns_mov_b64 exec, -1\nv_mbcnt_lo_u32_b32 v0, -1, 0\nv_mbcnt_hi_u32_b32 v0, -1, v0\n"
        "v_and_b32 v0, 63, v0\ns_mov_b32 s9, 0\nagain:\n" +
            body + "\ns_add_i32 s9, s9, 1\ns_cmp_lt_u32 s9, 2\ns_cbranch_scc1 again",
        GetParam());
  }
  std::vector<uint32_t> memory() const { return TestWave::download(data, numbers.size()); }

  TestWave wave{"gfx942"};
  std::vector<uint32_t> numbers = std::vector<uint32_t>(4 * waveLanes);
  uint64_t data;
};

TEST_P(Accesses, AllLanesLoadBeforeAnyStores) {
  wave.setS64(2, data + 4);
  runTwice("v_lshlrev_b32 v1, 2, v0\nglobal_load_dword v2, v1, s[0:1]\nglobal_store_dword v1, v2, s[2:3]");
  for (int turn = 0; turn < 2; ++turn)
    std::copy_backward(numbers.begin(), numbers.begin() + waveLanes, numbers.begin() + waveLanes + 1);
  EXPECT_EQ(memory(), numbers);
}

TEST_P(Accesses, InactiveLanesStoreNothing) {
  wave.exec = 0x00ff'0000'ff5a'0181;
  for (unsigned dwords : {1, 2, 4}) {
    const std::string store = dwords == 1 ? "dword v1, v4" : fmt::format("dwordx{} v1, v[4:{}]", dwords, 3 + dwords);
    runTwice(fmt::format(
        "s_mov_b64 exec, -1\nv_mul_u32_u24 v1, {}, v0\ns_mov_b64 exec, s[10:11]\nv_mov_b32 v4, v0\nv_mov_b32 v5, 5\n"
        "v_mov_b32 v6, 6\nv_mov_b32 v7, 7\nglobal_store_{}, s[0:1]",
        4 * dwords, store));
    wave.exec = wave.s64(10);
    for (unsigned i = 0; i < dwords * waveLanes; ++i)
      if ((wave.exec >> i / dwords & 1) != 0)
        numbers[i] = i % dwords == 0 ? i / dwords : 4 + i % dwords;
    EXPECT_EQ(memory(), numbers) << dwords;
  }
}

TEST_P(Accesses, InactiveLanesMayPointAnywhere) {
  wave.exec = 0x5555'5555'5555'5555;
  wave.setV(1, [](unsigned lane) { return lane % 2 == 0 ? 4 * (lane * 7 % 256) : 0x7fff'0000; });
  runTwice("s_mov_b64 exec, s[10:11]\nglobal_load_dword v2, v1, s[0:1]");
  for (unsigned lane = 0; lane < waveLanes; ++lane)
    EXPECT_EQ(wave.v(2)[lane], lane % 2 == 0 ? numbers[lane * 7 % 256] : 0);
}

TEST_P(Accesses, WideLoadsKeepEachLanesDwordsApart) {
  for (unsigned dwords : {2, 4})
    for (unsigned scrambler : {0, 21}) {
      runTwice(fmt::format("v_xor_b32 v1, {}, v0\nv_mul_u32_u24 v1, {}, v1\nglobal_load_dwordx{} v[4:{}], v1, s[0:1]",
                           scrambler, 4 * dwords, dwords, 3 + dwords));
      for (unsigned i = 0; i < dwords * waveLanes; ++i)
        ASSERT_EQ(wave.v(4 + i % dwords)[i / dwords], numbers[(i / dwords ^ scrambler) * dwords + i % dwords]);
    }
}

TEST_P(Accesses, TheLastOfCollidingLanesWins) {
  runTwice("v_and_b32 v1, 12, v0\nglobal_store_dword v1, v0, s[0:1]");
  for (unsigned lane = 0; lane < waveLanes; ++lane)
    numbers[lane / 4 % 4] = lane;
  EXPECT_EQ(memory(), numbers);
}

TEST_P(Accesses, AWrongGuessAtThePatternCostsNoResult) {
  runTwice("v_or_b32 v1, 5, v0\nv_lshlrev_b32 v1, 2, v1\nglobal_load_dword v2, v1, s[0:1]\n"
           "v_add_u32 v1, 3, v0\nv_and_b32 v1, 0x78, v1\nglobal_load_dword v3, v1, s[0:1]");
  for (unsigned lane = 0; lane < waveLanes; ++lane) {
    EXPECT_EQ(wave.v(2)[lane], numbers[lane | 5]);
    EXPECT_EQ(wave.v(3)[lane], numbers[((lane + 3) & 0x78) / 4]);
  }
}

TEST_P(Accesses, AnOffsetThatWrapsLeavesTheAllocation) {
  wave.setS64(0, data + 64);
  try {
    runTwice("s_mul_i32 s4, s9, -8\nv_lshl_add_u32 v1, v0, 2, s4\nglobal_load_dword v2, v1, s[0:1]");
    FAIL() << "an offset of 2^32 - 8 was taken for -8";
  } catch (const Error&) {
    EXPECT_EQ(wave.stop.address, data + 64 + 0xffff'fff8);
  }
}

TEST_P(Accesses, AStoreThatOverrunsByOneLaneNamesIt) {
  wave.setS64(0, data + 3 * 4 * waveLanes);
  EXPECT_THROW(runTwice("v_add_lshl_u32 v1, v0, s9, 2\nglobal_store_dword v1, v0, s[0:1]"), Error);
  EXPECT_EQ(wave.stop.lane, waveLanes - 1);
}

TEST_P(Accesses, ACoherentPairIsNeverSeenHalfWritten) {
  const std::atomic_ref pair(*reinterpret_cast<uint64_t*>(data));
  pair = 0;
  const std::jthread writer([&](const std::stop_token& stop) {
    for (uint64_t bits = 0; !stop.stop_requested(); bits = ~bits)
      pair.store(bits, std::memory_order_relaxed);
  });
  for (int round = 0; round < 20; ++round) {
    wave.run("v_mov_b32 v1, 0\ns_mov_b32 s9, 0\nagain:\nglobal_load_dwordx2 v[2:3], v1, s[0:1] sc1\n"
             "v_xad_u32 v4, v2, v3, v4\ns_add_i32 s9, s9, 1\ns_cmp_lt_u32 s9, 50000\ns_cbranch_scc1 again",
             GetParam());
    ASSERT_EQ(wave.v(4)[0], 0);
  }
}

INSTANTIATE_TEST_SUITE_P(BothEngines, Accesses, testing::Values(Engines::Interpreter, Engines::Jit));

} // namespace
} // namespace drywave::test
