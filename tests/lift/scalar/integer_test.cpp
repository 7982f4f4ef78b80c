// The scalar integer instructions against references that work bit by bit, or in wider numbers.
#include "support/machines.h"

namespace drywave::test {
namespace {

using Wide = __int128;

struct In {
  uint64_t a, b, old; ///< Zero-extended from the operand's width.
  int64_t signedA, signedB;
  bool scc;
  unsigned bits; ///< The width that the mnemonic names.

  bool bitOfA(uint64_t position) const { return (a >> (position % bits) & 1) != 0; }
  int64_t signedOld() const { return static_cast<int32_t>(old); }
};

constexpr int keepsScc = -1, ifNonZero = 2;

struct Out {
  Wide value;
  int scc = keepsScc;
};

Out carried(Wide value) { return {value, value != static_cast<uint32_t>(value)}; }
Out overflowed(Wide value) { return {value, value != static_cast<int32_t>(value)}; }
Out tested(Wide value) { return {value, ifNonZero}; }
Out compared(const In& in, bool holds) { return {in.old, holds}; }

uint64_t fromBits(const std::function<bool(unsigned)>& bit) {
  uint64_t value = 0;
  for (unsigned position = 0; position < 64; ++position)
    value |= uint64_t{bit(position)} << position;
  return value;
}

Out find(const In& in, bool wanted, bool fromAbove) {
  for (unsigned count = 0; count < in.bits; ++count) {
    if (in.bitOfA(fromAbove ? in.bits - 1 - count : count) == wanted)
      return {count};
  }
  return {-1};
}

Out extract(const In& in, bool isSigned) {
  const unsigned offset = in.b % in.bits, width = in.b >> 16 & 127;
  const Wide source = isSigned ? Wide{in.signedA} : Wide{in.a};
  return tested(fromBits([&](unsigned bit) {
    return (bit < width || (isSigned && width > 0)) && (source >> (offset + std::min(bit, width - 1)) & 1) != 0;
  }));
}

struct Case {
  std::string mnemonic; ///< # stands for both 32 and 64.
  /// d is the destination and a and b the sources, in capitals where they are as wide as the mnemonic says. b may
  /// also be the 16-bit field, as k.
  std::string operands;
  std::function<Out(const In&)> reference;
};

std::string textOf(const Case& test, unsigned bits, uint16_t field) {
  std::string text = replaced(test.mnemonic, "#", std::to_string(bits));
  for (const char operand : test.operands) {
    const unsigned first = std::tolower(operand) == 'd' ? 0 : std::tolower(operand) == 'a' ? 2 : 4;
    const bool isPair = std::isupper(operand) != 0 && bits == 64;
    text += operand == test.operands[0] ? " " : ", ";
    text += operand == 'k' ? fmt::format("{:#x}", field)
            : isPair       ? fmt::format("s[{}:{}]", first, first + 1)
                           : fmt::format("s{}", first);
  }
  return text;
}

constexpr uint64_t values[] = {0,
                               1,
                               0x1f,
                               0x20,
                               0x7fffffff,
                               0x80000000,
                               0xffffffff,
                               0x00100008,
                               0x00200000,
                               0x0041003c,
                               0x8000000000000000,
                               ~0ULL,
                               0x00070019,
                               0x100000000,
                               0xfffffffe,
                               0x92345678'9abcdef3};

void checkOne(TestWave& wave, const std::string& text, const Case& test, unsigned bits, uint64_t a, uint64_t b) {
  const auto widthOf = [&](char capital) {
    return test.operands.contains(capital) ? bits : capital == 'B' && test.operands.contains('k') ? 16 : 32;
  };
  const auto cut = [&](uint64_t value, char operand) { return value & (~0ULL >> (64 - widthOf(operand))); };
  const auto extend = [&](uint64_t value, char operand) {
    return static_cast<int64_t>(value << (64 - widthOf(operand))) >> (64 - widthOf(operand));
  };
  const uint64_t old = test.operands.contains('a') || test.operands.contains('A') ? 0xa5c3f00f'5a3c0ff0 : a;
  for (const bool scc : {false, true}) {
    wave.setS64(0, old), wave.setS64(2, a), wave.setS64(4, b);
    wave.scc = scc;
    wave.run(text);
    const Out out =
        test.reference({cut(a, 'A'), cut(b, 'B'), cut(old, 'D'), extend(a, 'A'), extend(b, 'B'), scc, bits});
    const uint64_t value = cut(static_cast<uint64_t>(out.value), 'D');
    ASSERT_EQ(wave.s64(0), value | (old - cut(old, 'D'))) << std::hex << a << ", " << b << ", SCC " << scc;
    ASSERT_EQ(wave.scc, out.scc == keepsScc    ? scc
                        : out.scc == ifNonZero ? value != 0
                                               : out.scc == 1)
        << std::hex << a << ", " << b << ", SCC " << scc;
  }
}

void check(const std::vector<Case>& cases) {
  for (const Case& test : cases) {
    for (const unsigned bits : {32, 64}) {
      if (!test.mnemonic.contains('#') && test.mnemonic.contains("64") != (bits == 64))
        continue;
      const bool hasField = test.operands.contains('k');
      for (const uint16_t field : hasField ? std::vector<uint16_t>{0x20, 0xffff} : std::vector<uint16_t>{0}) {
        onMachinesWith(textOf(test, bits, field), [&](TestWave& wave, const std::string& text) {
          // The first machine tries every pair, and the others enough to tell one instruction from another.
          const size_t step = wave.target().name == "gfx908" || wave.target().name == "gfx1201" ? 1 : 5;
          for (size_t pair = 0; pair < 256 && !testing::Test::HasFatalFailure(); pair += hasField ? 16 : step)
            checkOne(wave, text, test, bits, values[pair / 16], hasField ? field : values[pair % 16]);
        });
      }
    }
  }
}

TEST(ScalarInteger, Arithmetic) {
  check({
      {"s_add_u32", "dab", [](const In& in) { return carried(Wide{in.a} + in.b); }},
      {"s_sub_u32", "dab", [](const In& in) { return carried(Wide{in.a} - in.b); }},
      {"s_addc_u32", "dab", [](const In& in) { return carried(Wide{in.a} + in.b + in.scc); }},
      {"s_subb_u32", "dab", [](const In& in) { return carried(Wide{in.a} - in.b - in.scc); }},
      {"s_add_i32", "dab", [](const In& in) { return overflowed(in.signedA + in.signedB); }},
      {"s_sub_i32", "dab", [](const In& in) { return overflowed(in.signedA - in.signedB); }},
      {"s_addk_i32", "dk", [](const In& in) { return overflowed(in.signedOld() + in.signedB); }},
      {"s_add_nc_u64", "DAB", [](const In& in) { return Out{in.a + in.b}; }},
      {"s_sub_nc_u64", "DAB", [](const In& in) { return Out{in.a - in.b}; }},
      {"s_lshl1_add_u32", "dab", [](const In& in) { return carried((in.a * 2) + in.b); }},
      {"s_lshl2_add_u32", "dab", [](const In& in) { return carried((in.a * 4) + in.b); }},
      {"s_lshl3_add_u32", "dab", [](const In& in) { return carried((in.a * 8) + in.b); }},
      {"s_lshl4_add_u32", "dab", [](const In& in) { return carried((in.a * 16) + in.b); }},
      {"s_mul_i32", "dab", [](const In& in) { return Out{in.signedA * in.signedB}; }},
      {"s_mulk_i32", "dk", [](const In& in) { return Out{in.signedOld() * in.signedB}; }},
      {"s_mul_hi_u32", "dab", [](const In& in) { return Out{in.a * in.b >> 32}; }},
      {"s_mul_hi_i32", "dab", [](const In& in) { return Out{in.signedA * in.signedB >> 32}; }},
      {"s_mul_u64", "DAB", [](const In& in) { return Out{in.a * in.b}; }},
      {"s_min_u32", "dab", [](const In& in) { return Out{std::min(in.a, in.b), in.a < in.b}; }},
      {"s_max_u32", "dab", [](const In& in) { return Out{std::max(in.a, in.b), in.a >= in.b}; }},
      {"s_min_i32", "dab", [](const In& in) { return Out{std::min(in.signedA, in.signedB), in.signedA < in.signedB}; }},
      {"s_max_i32", "dab",
       [](const In& in) { return Out{std::max(in.signedA, in.signedB), in.signedA >= in.signedB}; }},
      {"s_abs_i32", "da", [](const In& in) { return tested(std::abs(in.signedA)); }},
      {"s_absdiff_i32", "dab", [](const In& in) { return tested(std::llabs(static_cast<int32_t>(in.a - in.b))); }},
  });
}

TEST(ScalarInteger, Comparisons) {
  const std::pair<std::string, bool (*)(Wide, Wide)> relations[] = {
      {"eq", [](Wide a, Wide b) { return a == b; }}, {"lg", [](Wide a, Wide b) { return a != b; }},
      {"lt", [](Wide a, Wide b) { return a < b; }},  {"le", [](Wide a, Wide b) { return a <= b; }},
      {"gt", [](Wide a, Wide b) { return a > b; }},  {"ge", [](Wide a, Wide b) { return a >= b; }},
  };
  for (const auto& [name, holds] : relations) {
    const auto asUnsigned = [&](const In& in) { return compared(in, holds(in.a, in.b)); };
    const auto asSigned = [&](const In& in) { return compared(in, holds(in.signedA, in.signedB)); };
    check({{"s_cmp_" + name + "_u32", "ab", asUnsigned},
           {"s_cmp_" + name + "_i32", "ab", asSigned},
           {"s_cmpk_" + name + "_u32", "ak", asUnsigned},
           {"s_cmpk_" + name + "_i32", "ak", asSigned}});
    if (name == "eq" || name == "lg")
      check({{"s_cmp_" + name + "_u64", "AB", asUnsigned}});
  }
}

TEST(ScalarInteger, MovesAndLogic) {
  check({
      {"s_mov_b#", "DA", [](const In& in) { return Out{in.a}; }},
      {"s_movk_i32", "dk", [](const In& in) { return Out{in.signedB}; }},
      {"s_cmov_b#", "DA", [](const In& in) { return Out{in.scc ? in.a : in.old}; }},
      {"s_cmovk_i32", "dk", [](const In& in) { return Out{in.scc ? in.signedB : in.signedOld()}; }},
      {"s_cselect_b#", "DAB", [](const In& in) { return Out{in.scc ? in.a : in.b}; }},
      {"s_not_b#", "DA", [](const In& in) { return tested(~in.a); }},
      {"s_and_b#", "DAB", [](const In& in) { return tested(in.a & in.b); }},
      {"s_or_b#", "DAB", [](const In& in) { return tested(in.a | in.b); }},
      {"s_xor_b#", "DAB", [](const In& in) { return tested(in.a ^ in.b); }},
      {"s_nand_b#", "DAB", [](const In& in) { return tested(~in.a | ~in.b); }},
      {"s_nor_b#", "DAB", [](const In& in) { return tested(~in.a & ~in.b); }},
      {"s_xnor_b#", "DAB", [](const In& in) { return tested(~in.a ^ in.b); }},
      {"s_andn2_b#", "DAB", [](const In& in) { return tested(in.a & ~in.b); }},
      {"s_orn2_b#", "DAB", [](const In& in) { return tested(in.a | ~in.b); }},
      {"s_sext_i32_i8", "da", [](const In& in) { return Out{static_cast<int8_t>(in.a)}; }},
      {"s_sext_i32_i16", "da", [](const In& in) { return Out{static_cast<int16_t>(in.a)}; }},
      {"s_pack_ll_b32_b16", "dab", [](const In& in) { return Out{(in.a % 65536) + (in.b % 65536 * 65536)}; }},
      {"s_pack_lh_b32_b16", "dab", [](const In& in) { return Out{(in.a % 65536) + (in.b / 65536 * 65536)}; }},
      {"s_pack_hl_b32_b16", "dab", [](const In& in) { return Out{(in.a / 65536) + (in.b % 65536 * 65536)}; }},
      {"s_pack_hh_b32_b16", "dab", [](const In& in) { return Out{(in.a / 65536) + (in.b / 65536 * 65536)}; }},
  });
}

TEST(ScalarInteger, BitFields) {
  check({
      {"s_lshl_b#", "DAb", [](const In& in) { return tested(in.a << (in.b % in.bits)); }},
      {"s_lshr_b#", "DAb", [](const In& in) { return tested(in.a >> (in.b % in.bits)); }},
      {"s_ashr_i#", "DAb", [](const In& in) { return tested(in.signedA >> (in.b % in.bits)); }},
      {"s_bfm_b#", "Dab", [](const In& in) { return Out{((1ULL << (in.a % in.bits)) - 1) << (in.b % in.bits)}; }},
      {"s_bfe_u#", "DAb", [](const In& in) { return extract(in, false); }},
      {"s_bfe_i#", "DAb", [](const In& in) { return extract(in, true); }},
      {"s_brev_b#", "DA", [](const In& in) { return Out{fromBits([&](unsigned bit) { return in.bitOfA(~bit); })}; }},
      {"s_bitset0_b#", "Da", [](const In& in) { return Out{in.old & ~(1ULL << (in.a % in.bits))}; }},
      {"s_bitset1_b#", "Da", [](const In& in) { return Out{in.old | (1ULL << (in.a % in.bits))}; }},
      {"s_bitcmp0_b#", "Ab", [](const In& in) { return compared(in, !in.bitOfA(in.b)); }},
      {"s_bitcmp1_b#", "Ab", [](const In& in) { return compared(in, in.bitOfA(in.b)); }},
      {"s_bcnt0_i32_b#", "dA", [](const In& in) { return tested(in.bits - std::popcount(in.a)); }},
      {"s_bcnt1_i32_b#", "dA", [](const In& in) { return tested(std::popcount(in.a)); }},
      {"s_ff0_i32_b#", "dA", [](const In& in) { return find(in, false, false); }},
      {"s_ff1_i32_b#", "dA", [](const In& in) { return find(in, true, false); }},
      {"s_flbit_i32_b#", "dA", [](const In& in) { return find(in, true, true); }},
      {"s_flbit_i32", "dA", [](const In& in) { return find(in, in.signedA >= 0, true); }},
      {"s_flbit_i32_i64", "dA", [](const In& in) { return find(in, in.signedA >= 0, true); }},
      {"s_wqm_b#", "DA",
       [](const In& in) { return tested(fromBits([&](unsigned bit) { return (in.a >> (bit / 4 * 4) & 15) != 0; })); }},
      {"s_quadmask_b#", "DA",
       [](const In& in) {
         return tested(fromBits([&](unsigned bit) { return bit < 16 && (in.a >> (bit * 4) & 15) != 0; }));
       }},
      {"s_bitreplicate_b64_b32", "Da",
       [](const In& in) { return Out{fromBits([&](unsigned bit) { return in.bitOfA(bit / 2); })}; }},
  });
}

TEST(ScalarInteger, LogicOnExec) {
  // With these operands, the low four bits of a result are its truth table.
  constexpr uint64_t source = 0xcccc'cccc'cccc'cccc, exec = 0xaaaa'aaaa'aaaa'aaaa, everyNibble = 0x1111'1111'1111'1111;
  const std::pair<std::string, uint64_t> tables[] = {
      {"and_saveexec", 0b1000},  {"or_saveexec", 0b1110},   {"xor_saveexec", 0b0110},   {"nand_saveexec", 0b0111},
      {"nor_saveexec", 0b0001},  {"xnor_saveexec", 0b1001}, {"andn1_saveexec", 0b0010}, {"andn2_saveexec", 0b0100},
      {"orn1_saveexec", 0b1011}, {"orn2_saveexec", 0b1101}, {"andn1_wrexec", 0b0010},   {"andn2_wrexec", 0b0100},
  };
  for (const auto& [name, table] : tables) {
    for (const unsigned bits : {32, 64}) {
      onMachinesWith(textOf({"s_" + name + "_b#", "DA"}, bits, 0), [&](TestWave& wave, const std::string& text) {
        const uint64_t reached = ~0ULL >> (64 - std::min(bits, wave.waveSize()));
        activate(wave, exec);
        const uint64_t before = wave.exec;
        wave.setS64(2, source);
        wave.run(text);
        EXPECT_EQ(wave.exec, (table * everyNibble & reached) | (before & ~reached));
        EXPECT_EQ(wave.s64(0) & reached, (name.ends_with("wrexec") ? wave.exec : before) & reached);
        EXPECT_TRUE(wave.scc);

        wave.exec = 0, wave.setS64(2, 0);
        wave.run(text);
        EXPECT_EQ(wave.scc, (table & 1) != 0);
      });
    }
  }
}

TEST(ScalarInteger, IndexedMoves) {
  struct Move {
    const char* text;
    uint32_t m0;
    unsigned to, from, count;
  };
  for (const Move& move : {Move{"s_movrels_b32 s1, s10", 5, 1, 15, 1},
                           {"s_movrels_b64 s[2:3], s[10:11]", 4, 2, 14, 2},
                           {"s_movreld_b32 s1, s10", 5, 6, 10, 1},
                           {"s_movreld_b64 s[2:3], s[10:11]", 4, 6, 10, 2},
                           {"s_movrelsd_2_b32 s1, s10", 0x3'0007, 4, 17, 1}}) {
    onMachinesWith(move.text, [&](TestWave& wave, const std::string& text) {
      for (unsigned number = 0; number < 20; ++number)
        wave.s[number] = noise(number);
      auto expected = wave.s;
      std::copy_n(&wave.s[move.from], move.count, &expected[move.to]);
      wave.m0 = move.m0;
      wave.run(text);
      EXPECT_EQ(wave.s, expected);
    });
  }
}

} // namespace
} // namespace drywave::test
