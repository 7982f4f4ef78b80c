// The two-address forms of LDS instructions, the bounds of LDS, and loads that transpose.
#include "fixture.h"

namespace drywave::test {
namespace {

void checkPair(TestWave& wave, const std::string& text, unsigned bytes, std::array<unsigned, 2> offsets) {
  const Bytes before = copyOf(noisyLds(wave, 8192));
  Bytes expected = before;
  fillData(wave);
  const unsigned spacing = text.contains("st64") ? bytes : 64;
  wave.setV(0, [&](unsigned lane) { return spacing * lane; });
  wave.run(text);
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    // Where the two places coincide, the first data wins.
    for (const unsigned which : {1, 0}) {
      for (unsigned dword = 0; isActive(wave, lane) && dword < bytes / 4; ++dword) {
        const size_t place = (spacing * lane) + offsets[which] + (4 * dword);
        if (!text.contains("read"))
          poke(expected, place, noise(10 + (4 * which) + dword, lane));
        if (!text.contains("write"))
          ASSERT_EQ(wave.v(20 + (which * bytes / 4) + dword)[lane], peek(before, place)) << "lane " << lane;
      }
    }
  }
  EXPECT_EQ(wave.lds, expected);
}

/// With places that coincide, that lie in falling order, and that lie side by side.
void checkPairs(const std::string& form, unsigned bytes, unsigned stride) {
  const std::string start = replaced(replaced(form, "#", stride == 1 ? "" : "st64"), "@", std::to_string(8 * bytes));
  for (const auto& [first, second] : {std::pair{0U, 0U}, {6U, 2U}, {2U, 3U}}) {
    onMachinesWith(fmt::format("ds_{} offset0:{} offset1:{}", start, first, second),
                   [&](TestWave& wave, const std::string& text) {
                     checkPair(wave, text, bytes, {first * stride * bytes, second * stride * bytes});
                   });
  }
}

TEST(Lds, TwoAddresses) {
  for (const unsigned bytes : {4, 8}) {
    const std::string result = registers('v', 20, 2 * bytes);
    const std::string data = registers('v', 10, bytes) + ", " + registers('v', 14, bytes);
    for (const std::string& form : {"read2#_b@ " + result + ", v0", "write2#_b@ v0, " + data,
                                    fmt::format("wrxchg2#_rtn_b@ {}, v0, {}", result, data)}) {
      checkPairs(form, bytes, 1);
      checkPairs(form, bytes, 64);
    }
  }
}

TEST(Lds, OutOfRangeReadsZeroAndDropsWrites) {
  onMachinesWith("ds_read_b64 v[2:3], v0\n ds_write_b64 v0, v[10:11]\n ds_add_rtn_u32 v4, v0, v10 offset:4",
                 [](TestWave& wave, const std::string& text) {
                   Bytes expected = copyOf(noisyLds(wave, 12));
                   const uint32_t last = peek(expected, 8);
                   fillData(wave);
                   wave.setV(0, [](unsigned lane) { return lane == 1 ? 8 : lane << 20; });
                   wave.v(2)[2] = wave.v(3)[1] = wave.v(4)[1] = 9;
                   wave.run(text);
                   poke(expected, 8, noise(10, 1));
                   EXPECT_EQ(wave.lds, expected);
                   EXPECT_EQ(wave.v64(2, 1), last);
                   EXPECT_EQ(wave.v64(2, 2), 0);
                   EXPECT_EQ(wave.v(4)[1], 0);
                 });
}

TEST(Lds, TheGlobalDataShareIsRefused) {
  TestWave wave("gfx1030");
  EXPECT_TRUE(stopsWith(wave, "ds_read_b32 v0, v1 gds", ErrorKind::Unsupported, "gds"));
}

struct Position {
  unsigned row, column;
};

/// A matrix lies row after row. A lane addresses a run within a row, and must receive part of a column. The positions
/// are those that the matrix instructions need, and the addresses those that AMD's kernel generators compute for them.
struct Transposition {
  const char* target;
  unsigned waveSize;
  std::vector<std::string> mnemonics;
  unsigned bits, elements;
  Position (*addressed)(unsigned lane);
  Position (*received)(unsigned lane, unsigned element);
};

template <unsigned Elements>
Position columnsOf(unsigned lane, unsigned element) {
  return {(lane / 16 * Elements) + element, lane % 16};
}

template <unsigned Elements>
Position rowAfterRow(unsigned lane) {
  return {lane * Elements / 16, lane * Elements % 16};
}

Position halvesOfWave32(unsigned lane) { return {(lane % 32 / 16 * 8) + (lane % 8), lane / 8 % 2 * 8}; }
Position bytesOfWave32(unsigned lane) { return {(lane % 32 / 8 * 4) + (lane % 4), lane / 4 % 2 * 8}; }
Position columnsOfWave64(unsigned lane, unsigned element) { return columnsOf<8>(lane % 32, (lane / 32 * 4) + element); }

const Transposition transpositions[] = {
    {"gfx950", 64, {"ds_read_b64_tr_b16"}, 16, 4, rowAfterRow<4>, columnsOf<4>},
    {"gfx950", 64, {"ds_read_b64_tr_b8"}, 8, 8, rowAfterRow<8>, columnsOf<8>},
    {"gfx950", 64, {"ds_read_b96_tr_b6"}, 6, 16, rowAfterRow<16>, columnsOf<16>},
    {"gfx950", 64, {"ds_read_b64_tr_b4"}, 4, 16, rowAfterRow<16>, columnsOf<16>},
    {"gfx1201", 32, {"global_load_tr_b128"}, 16, 8, halvesOfWave32, columnsOf<8>},
    {"gfx1201", 32, {"global_load_tr_b64"}, 8, 8, bytesOfWave32, columnsOf<8>},
    {"gfx1201", 64, {"global_load_tr_b128"}, 16, 4, halvesOfWave32, columnsOfWave64},
    {"gfx1201", 64, {"global_load_tr_b64"}, 8, 4, bytesOfWave32, columnsOfWave64},
    {"gfx1250", 32, {"ds_load_tr16_b128", "global_load_tr16_b128"}, 16, 8, halvesOfWave32, columnsOf<8>},
    {"gfx1250", 32, {"ds_load_tr8_b64", "global_load_tr8_b64"}, 8, 8, bytesOfWave32, columnsOf<8>},
    {"gfx1250",
     32,
     {"ds_load_tr6_b96", "global_load_tr6_b96"},
     6,
     16,
     [](unsigned lane) { return Position{(lane / 4 % 2 * 16) + (lane / 8 * 4) + (lane % 4), 0}; },
     columnsOf<16>},
    {"gfx1250",
     32,
     {"ds_load_tr4_b64", "global_load_tr4_b64"},
     4,
     16,
     [](unsigned lane) { return Position{(lane / 8 % 2 * 16) + (lane / 16 * 8) + (lane % 8), 0}; },
     columnsOf<16>},
};

void checkTransposition(const Transposition& test, const std::string& mnemonic) {
  SCOPED_TRACE(fmt::format("{} wave{}: {}", test.target, test.waveSize, mnemonic));
  TestWave wave(test.target, test.waveSize);
  const bool inLds = mnemonic.starts_with("ds");
  const std::span memory = inLds ? noisyLds(wave, 4096) : noisyMemory(wave, 4096);
  const auto bitOf = [&](Position at) { return (at.row * 48 * 8) + (at.column * test.bits); };
  wave.setS64(2, addressOf(memory));
  wave.setV(0, [&](unsigned lane) { return bitOf(test.addressed(lane)) / 8; });
  wave.run(fmt::format("{} {}, v0{} offset:32", mnemonic, registers('v', 10, test.bits * test.elements / 8),
                       inLds ? "" : ", s[2:3]"));
  for (unsigned lane = 0; lane < test.waveSize; ++lane) {
    for (unsigned bit = 0; bit < test.bits * test.elements; ++bit) {
      const unsigned source = bitOf(test.received(lane, bit / test.bits)) + (bit % test.bits);
      ASSERT_EQ(wave.v(10 + (bit / 32))[lane] >> (bit % 32) & 1, memory[32 + (source / 8)] >> (source % 8) & 1)
          << "lane " << lane << ", element " << bit / test.bits;
    }
  }
}

TEST(Lds, TransposingLoads) {
  for (const Transposition& test : transpositions) {
    for (const std::string& mnemonic : test.mnemonics)
      checkTransposition(test, mnemonic);
  }
}

} // namespace
} // namespace drywave::test
