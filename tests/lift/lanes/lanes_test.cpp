// Moves between lanes, and between registers.
#include "support/machines.h"

namespace drywave::test {
namespace {

using target::Generation;

/// What a register holds at first.
uint32_t initial(unsigned number, unsigned lane) { return noise(number, lane); }

using LaneValue = std::function<uint32_t(const TestWave& wave, unsigned lane)>;

void fill(TestWave& wave) {
  for (unsigned number = 0; number < 12; ++number)
    wave.setV(number, [&](unsigned lane) { return initial(number, lane); });
  activate(wave, someLanes);
}

/// The active lanes of the register hold `expected`, and the others are as before.
void expectLanes(TestWave& wave, unsigned number, const LaneValue& expected) {
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane)
    ASSERT_EQ(wave.v(number)[lane], isActive(wave, lane) ? expected(wave, lane) : initial(number, lane))
        << "v" << number << ", lane " << lane;
}

/// Checks v0 after `line`, with all lanes active and with some.
void check(const std::string& line, const LaneValue& expected) {
  onMachinesWith(line, [&](TestWave& wave, const std::string& text) {
    for (const uint64_t exec : {someLanes, ~uint64_t{0}}) {
      fill(wave);
      activate(wave, exec);
      wave.setS64(0, 0x30f1'9c47'e25d'b86a);
      wave.run(text);
      expectLanes(wave, 0, expected);
    }
  });
}

uint32_t ifActive(const TestWave& wave, unsigned lane) { return isActive(wave, lane) ? initial(1, lane) : 0; }

TEST(Lanes, SingleLanesIgnoreExec) {
  onMachinesWith("v_readlane_b32 s0, v1, s4\n v_readfirstlane_b32 s1, v1\n v_writelane_b32 v0, 9, s4",
                 [](TestWave& wave, const std::string& text) {
                   for (const uint64_t exec : {someLanes, uint64_t{0}, uint64_t{1} << (wave.waveSize() - 1)}) {
                     fill(wave);
                     activate(wave, exec);
                     wave.s[4] = 64 + 35;
                     wave.run(text);
                     const unsigned named = 35 % wave.waveSize();
                     EXPECT_EQ(wave.s[0], initial(1, named));
                     EXPECT_EQ(wave.s[1], initial(1, exec == 0 ? 0 : std::countr_zero(exec)));
                     for (unsigned lane = 0; lane < wave.waveSize(); ++lane)
                       EXPECT_EQ(wave.v(0)[lane], lane == named ? 9 : initial(0, lane));
                   }
                 });
}

TEST(Lanes, CountsLowerLanes) {
  check("v_mbcnt_lo_u32_b32 v0, s0, v1", [](const TestWave& wave, unsigned lane) {
    return initial(1, lane) + std::popcount(wave.s[0] & ((1ULL << lane) - 1));
  });
  check("v_mbcnt_hi_u32_b32 v0, s1, v1", [](const TestWave& wave, unsigned lane) {
    return initial(1, lane) + std::popcount(wave.s[1] & (((1ULL << lane) - 1) >> 32));
  });
  check("v_mbcnt_lo_u32_b32 v0, -1, 0", [](const TestWave&, unsigned lane) { return std::min(lane, 32U); });
  check("v_mbcnt_lo_u32_b32 v0, -1, 0\n v_mbcnt_hi_u32_b32 v0, -1, v0",
        [](const TestWave&, unsigned lane) { return lane; });
}

TEST(Lanes, AccVgprs) {
  const auto fromV1 = [](const TestWave&, unsigned lane) { return initial(1, lane); };
  check("v_accvgpr_write_b32 a1, v1\n v_accvgpr_write_b32 a0, 5\n v_accvgpr_read_b32 v0, a1", fromV1);
  check("v_accvgpr_write_b32 a3, v1\n v_accvgpr_mov_b32 a0, a3\n v_accvgpr_read_b32 v0, a0", fromV1);
}

TEST(Lanes, MovesBetweenRegisters) {
  struct Move {
    const char* text;
    uint32_t m0;
    std::vector<std::pair<unsigned, unsigned>> copies; ///< To and from.
  };
  const Move moves[] = {
      {"v_swap_b32 v0, v1", 0, {{0, 1}, {1, 0}}},      {"v_movrels_b32 v0, v1", 4, {{0, 5}}},
      {"v_movreld_b32 v0, v1", 4, {{4, 1}}},           {"v_movrelsd_b32 v0, v1", 4, {{4, 5}}},
      {"v_movrelsd_2_b32 v0, v1", 0x2'0007, {{2, 8}}}, {"v_swaprel_b32 v0, v1", 0x2'0007, {{2, 8}, {8, 2}}},
  };
  for (const Move& move : moves) {
    onMachinesWith(move.text, [&](TestWave& wave, const std::string& text) {
      fill(wave);
      wave.m0 = move.m0;
      wave.run(text);
      for (unsigned number = 0; number < 12; ++number) {
        unsigned source = number;
        for (const auto& [to, from] : move.copies)
          source = to == number ? from : source;
        expectLanes(wave, number, [&](const TestWave&, unsigned lane) { return initial(source, lane); });
      }
    });
  }
}

TEST(Lanes, SwapsHalves) {
  const auto joined = [](uint32_t lowHalf, uint32_t highHalf) { return (lowHalf & 0xffff) | (highHalf << 16); };
  check("v_swap_b16 v0.l, v0.h", [](const TestWave&, unsigned lane) { return std::rotl(initial(0, lane), 16); });
  check("v_swap_b16 v0.h, v1.l",
        [&](const TestWave&, unsigned lane) { return joined(initial(0, lane), initial(1, lane)); });
  check("v_swap_b16 v1.h, v0.l",
        [&](const TestWave&, unsigned lane) { return joined(initial(1, lane) >> 16, initial(0, lane) >> 16); });
}

TEST(Lanes, PermutesRows) {
  for (const bool crosses : {false, true}) {
    for (const bool variable : {false, true}) {
      for (const unsigned options : {0, 1, 2}) {
        check(fmt::format("v_permlane{}16{} op_sel:[{},{}]", crosses ? "x" : "",
                          variable ? "_var_b32 v0, v1, v2" : "_b32 v0, v1, s0, s1", options & 1, options >> 1),
              [&](const TestWave& wave, unsigned lane) {
                const unsigned choice = (variable ? initial(2, lane) : wave.s64(0) >> (lane % 16 * 4)) % 16;
                const unsigned from = (((lane / 16) ^ unsigned{crosses}) * 16) + choice;
                return options == 1 || isActive(wave, from) ? initial(1, from) : options == 2 ? 0 : initial(0, lane);
              });
      }
    }
  }
  check("v_permlane64_b32 v0, v1", [](const TestWave& wave, unsigned lane) {
    return wave.waveSize() == 64 ? initial(1, (lane + 32) % 64) : initial(0, lane);
  });
}

TEST(Lanes, SwapsRuns) {
  for (const unsigned run : {16, 32}) {
    onMachinesWith(fmt::format("v_permlane{}_swap_b32 v0, v1", run), [&](TestWave& wave, const std::string& text) {
      for (const uint64_t exec : {~uint64_t{0}, someLanes}) {
        fill(wave);
        activate(wave, exec);
        wave.run(text);
        const auto swaps = [&](unsigned lane, unsigned parity) {
          return lane / run % 2 == parity && isActive(wave, lane ^ run);
        };
        expectLanes(wave, 0,
                    [&](auto&, unsigned lane) { return swaps(lane, 1) ? initial(1, lane - run) : initial(0, lane); });
        expectLanes(wave, 1,
                    [&](auto&, unsigned lane) { return swaps(lane, 0) ? initial(0, lane + run) : initial(1, lane); });
      }
    });
  }
}

TEST(Lanes, PermutesWithinGroups) {
  // Each has the meaning of the HIP shuffle of its name.
  for (const unsigned width : {8, 32}) {
    for (const unsigned amount : {3, 9, 40}) {
      const auto expect = [&](const char* name, const std::function<unsigned(unsigned, unsigned)>& from) {
        check(fmt::format("v_permlane_{}_b32 v0, v1, {}, {}", name, amount, width),
              [&](const TestWave&, unsigned lane) { return initial(1, from(lane, lane / width * width)); });
      };
      expect("bcast", [&](unsigned /*lane*/, unsigned first) { return first + (amount % width); });
      expect("up", [&](unsigned lane, unsigned first) { return lane < first + amount ? lane : lane - amount; });
      expect("down",
             [&](unsigned lane, unsigned first) { return lane + amount < first + width ? lane + amount : lane; });
      expect("xor",
             [&](unsigned lane, unsigned first) { return (lane ^ amount) < first + width ? lane ^ amount : lane; });
    }
    check(fmt::format("v_permlane_idx_gen_b32 v0, v1, {}", width),
          [&](const TestWave&, unsigned lane) { return 4 * ((lane / width * width) + (initial(1, lane) % width)); });
  }
}

/// The lane that `lane` names in v2, with an offset of 12.
unsigned addressed(const TestWave& wave, unsigned lane) {
  const Generation generation = wave.target().generation;
  const unsigned reach = generation == Generation::Gfx10 || generation == Generation::Gfx11 ? 32 : wave.waveSize();
  return (lane / reach * reach) + ((initial(2, lane) + 12) / 4 % reach);
}

TEST(Lanes, PermutesThroughLds) {
  check("ds_bpermute_b32 v0, v2, v1 offset:12",
        [](const TestWave& wave, unsigned lane) { return ifActive(wave, addressed(wave, lane)); });
  check("ds_bpermute_fi_b32 v0, v2, v1 offset:12",
        [](const TestWave& wave, unsigned lane) { return initial(1, addressed(wave, lane)); });
  check("ds_permute_b32 v0, v2, v1 offset:12", [](const TestWave& wave, unsigned lane) {
    uint32_t received = 0;
    for (unsigned sender = 0; sender < wave.waveSize(); ++sender)
      received = isActive(wave, sender) && addressed(wave, sender) == lane ? initial(1, sender) : received;
    return received;
  });
}

TEST(Lanes, Swizzles) {
  // The assembler's names for the patterns say what they mean.
  const std::pair<std::string, unsigned (*)(unsigned)> patterns[] = {
      {"QUAD_PERM,2,2,0,1", [](unsigned lane) { return (lane / 4 * 4) + std::array{2, 2, 0, 1}[lane % 4]; }},
      {"SWAP,16", [](unsigned lane) { return (lane + 16) % 32; }},
      {"REVERSE,8", [](unsigned lane) { return (lane / 8 * 8) + 7 - (lane % 8); }},
      {"BROADCAST,16,5", [](unsigned lane) { return (lane / 16 * 16) + 5; }},
      {"BITMASK_PERM,\"01pip\"", [](unsigned lane) { return 8 + (lane & 5) + (~lane & 2); }},
      {"ROTATE,0,3", [](unsigned lane) { return (lane + 3) % 32; }},
      {"ROTATE,1,3", [](unsigned lane) { return (lane + 29) % 32; }},
      {"FFT,16", [](unsigned lane) { return (lane & 16) + (__builtin_bitreverse8(lane % 16) / 16U); }},
  };
  for (const auto& [pattern, from] : patterns) {
    check("ds_swizzle_b32 v0, v1 offset:swizzle(" + pattern + ")",
          [&](const TestWave& wave, unsigned lane) { return ifActive(wave, (lane / 32 * 32) + from(lane % 32)); });
  }
}

} // namespace
} // namespace drywave::test
