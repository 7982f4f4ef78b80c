// The scalar float instructions against the host's IEEE arithmetic.
#include "support/machines.h"

#include <cmath>

namespace drywave::test {
namespace {

constexpr double numbers[] = {0.0,  -0.0,  1.0,    -1.5,      2.5,      0.1,       -3e-6, 1e-40,
                              1e-7, 65504, 3.1e38, -1234.567, INFINITY, -INFINITY, NAN};

uint32_t encode(double x, unsigned bits) {
  x = std::isnan(x) ? NAN : x;
  return bits == 16 ? std::bit_cast<uint16_t>(static_cast<_Float16>(x))
                    : std::bit_cast<uint32_t>(static_cast<float>(x));
}

double decode(uint32_t x, unsigned bits) {
  return bits == 16 ? static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(x))) : std::bit_cast<float>(x);
}

/// Runs `pattern`, with # as 16 and as 32, on all pairs of numbers in s1 and s2, with 0.75 in s0.
void forPairs(const std::string& pattern, const std::function<void(TestWave&, double, double, unsigned)>& expect) {
  for (const unsigned bits : {16, 32}) {
    onMachinesWith(replaced(pattern, "#", std::to_string(bits)), [&](TestWave& wave, const std::string& text) {
      const uint32_t junk = bits == 16 ? 0xabcd0000 : 0;
      for (const double a : numbers) {
        for (const double b : numbers) {
          wave.s[0] = encode(0.75, bits) | junk, wave.s[1] = encode(a, bits) | junk, wave.s[2] = encode(b, bits) | junk;
          wave.run(text);
          expect(wave, decode(wave.s[1], bits), decode(wave.s[2], bits), bits);
        }
      }
    });
  }
}

double lesser(double a, double b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }
double greater(double a, double b) { return -lesser(-a, -b); }

TEST(ScalarFloat, Arithmetic) {
  const std::pair<const char*, double (*)(double, double)> cases[] = {
      {"s_add_f# s0, s1, s2", [](double a, double b) { return a + b; }},
      {"s_sub_f# s0, s1, s2", [](double a, double b) { return a - b; }},
      {"s_mul_f# s0, s1, s2", [](double a, double b) { return a * b; }},
      {"s_fmac_f# s0, s1, s2", [](double a, double b) { return std::fma(a, b, 0.75); }},
      {"s_min_f# s0, s1, s2", lesser},
      {"s_max_f# s0, s1, s2", greater},
      {"s_minimum_f# s0, s1, s2", [](double a, double b) { return std::isunordered(a, b) ? NAN : lesser(a, b); }},
      {"s_maximum_f# s0, s1, s2", [](double a, double b) { return std::isunordered(a, b) ? NAN : greater(a, b); }},
      {"s_ceil_f# s0, s1", [](double a, double) { return std::ceil(a); }},
      {"s_floor_f# s0, s1", [](double a, double) { return std::floor(a); }},
      {"s_trunc_f# s0, s1", [](double a, double) { return std::trunc(a); }},
      {"s_rndne_f# s0, s1", [](double a, double) { return std::nearbyint(a); }},
  };
  for (const auto& [pattern, reference] : cases) {
    forPairs(pattern, [&](TestWave& wave, double a, double b, unsigned bits) {
      EXPECT_EQ(wave.s[0], encode(reference(a, b), bits)) << a << ", " << b;
    });
  }
}

TEST(ScalarFloat, Comparisons) {
  // For which outcomes each holds: less, equal, greater, unordered.
  const std::pair<std::string, std::string> cases[] = {
      {"lt", "<"},    {"eq", "="},    {"gt", ">"},    {"u", "?"},   {"le", "<="},  {"ge", ">="},  {"lg", "<>"},
      {"nlt", "=>?"}, {"neq", "<>?"}, {"ngt", "<=?"}, {"o", "<=>"}, {"nle", ">?"}, {"nge", "<?"}, {"nlg", "=?"},
  };
  for (const auto& [name, outcomes] : cases) {
    forPairs("s_cmp_" + name + "_f# s1, s2", [&](TestWave& wave, double a, double b, unsigned /*bits*/) {
      EXPECT_EQ(wave.scc, outcomes.contains(a < b ? '<' : a == b ? '=' : a > b ? '>' : '?')) << a << ", " << b;
    });
  }
}

TEST(ScalarFloat, ConversionsAndModes) {
  struct Case {
    const char* text;
    uint32_t a, b, expected;
  };
  const auto single = [](double x) { return encode(x, 32); };
  const Case cases[] = {
      {"s_fmaak_f32 s0, s1, s2, 0x41200000", single(2), single(3), single(16)},
      {"s_fmamk_f32 s0, s1, 0x41200000, s2", single(2), single(3), single(23)},
      {"s_cvt_f32_i32 s0, s1", ~0U, 0, single(-1)},
      {"s_cvt_f32_u32 s0, s1", ~0U, 0, single(0x1p32)},
      {"s_cvt_i32_f32 s0, s1", single(-2.7), 0, ~1U},
      {"s_cvt_i32_f32 s0, s1", single(3e9), 0, 0x7fffffff},
      {"s_cvt_i32_f32 s0, s1", single(NAN), 0, 0},
      {"s_cvt_u32_f32 s0, s1", single(3e9), 0, 3'000'000'000},
      {"s_cvt_u32_f32 s0, s1", single(-2.7), 0, 0},
      {"s_cvt_f32_f16 s0, s1", 0x3c00c000, 0, single(-2)},
      {"s_cvt_hi_f32_f16 s0, s1", 0x3c00c000, 0, single(1)},
      {"s_cvt_f16_f32 s0, s1", single(1.0009), 0, 0x3c01},
      {"s_cvt_f16_f32 s0, s1", single(1e6), 0, 0x7c00},
      {"s_cvt_pk_rtz_f16_f32 s0, s1, s2", single(1.0009), single(-1e6), 0xfbff3c00},
      {"s_add_f16 s0, s1, 1.0", 0x4000, 0, 0x4200},
      {"s_round_mode 1\n s_add_f32 s0, s1, s2", single(1), single(1e-20), single(1) + 1},
      {"s_round_mode 8\n s_sub_f16 s0, s1, s2", 0x3c00, 1, 0x3bff},
      {"s_denorm_mode 12\n s_add_f32 s0, s1, s2", 5, 7, 0},
      {"s_denorm_mode 3\n s_add_f32 s0, s1, s2", 5, 7, 12},
      {"s_setreg_imm32_b32 hwreg(1, 23, 1), 1\n s_mul_f16 s0, s1, s2", 0x7000, 0x7000, 0x7bff},
  };
  for (const Case& test : cases) {
    onMachinesWith(test.text, [&](TestWave& wave, const std::string& text) {
      wave.s[0] = ~0U, wave.s[1] = test.a, wave.s[2] = test.b;
      wave.run(text);
      EXPECT_EQ(wave.s[0], test.expected);
    });
  }
}

} // namespace
} // namespace drywave::test
