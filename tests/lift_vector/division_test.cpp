// The helpers of a division mean nothing alone, so this runs the sequence that compilers build from them.
#include "lift_vector/values.h"
#include "support/test_wave.h"
#include "support/witness.h"

#include <gtest/gtest.h>

#include <cmath>

namespace drywave::test {
namespace {

/// Divides v0 by v2 into v4.
constexpr std::string_view singleDivision = R"(
  v_div_scale_f32 v6, s[0:1], v2, v2, v0
  v_div_scale_f32 v8, vcc, v0, v2, v0
  v_rcp_f32 v10, v6
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 3
  v_fma_f32 v12, -v6, v10, 1.0
  v_fmac_f32 v10, v12, v10
  v_mul_f32 v12, v8, v10
  v_fma_f32 v14, -v6, v12, v8
  v_fmac_f32 v12, v14, v10
  v_fma_f32 v6, -v6, v12, v8
  s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), {}
  v_div_fmas_f32 v6, v6, v10, v12
  v_div_fixup_f32 v4, v6, v2, v0)";

constexpr std::string_view doubleDivision = R"(
  v_div_scale_f64 v[6:7], s[0:1], v[2:3], v[2:3], v[0:1]
  v_div_scale_f64 v[8:9], vcc, v[0:1], v[2:3], v[0:1]
  v_rcp_f64 v[10:11], v[6:7]
  v_fma_f64 v[12:13], -v[6:7], v[10:11], 1.0
  v_fmac_f64 v[10:11], v[10:11], v[12:13]
  v_fma_f64 v[12:13], -v[6:7], v[10:11], 1.0
  v_fmac_f64 v[10:11], v[10:11], v[12:13]
  v_mul_f64 v[12:13], v[8:9], v[10:11]
  v_fma_f64 v[6:7], -v[6:7], v[12:13], v[8:9]
  v_div_fmas_f64 v[6:7], v[6:7], v[10:11], v[12:13]
  v_div_fixup_f64 v[4:5], v[6:7], v[2:3], v[0:1])";

/// Besides any two values: quotients next to a tie between denormals, next to overflow, and of tiny operands.
std::pair<double, double> drawOperands(Type type, std::mt19937_64& random) {
  const Rounder round{type};
  auto any = [&] { return type.decode(type.draw(random)); };
  auto near = [&](int exponent) {
    return round(std::ldexp(1 + double(random() >> 12) / 0x1p52, exponent + int(random() % 5) - 2));
  };
  const int least = 1 - type.bias() - type.fractionBits;
  switch (random() % 5) {
  case 0: {
    const double denominator = random() % 2 == 0 ? near(int(random() % type.bias())) : double(random() % 64 + 1) * 4;
    const double halfSteps = double(random() >> (63 - random() % type.fractionBits) | 1);
    return {round(mpfr_mul, std::ldexp(halfSteps, least / 2), std::ldexp(denominator, least - least / 2 - 1)),
            denominator};
  }
  case 1: {
    const int exponent = -int(random() % -least);
    return {near(exponent + type.bias()), near(exponent)};
  }
  case 2:
    return {near(least + int(random() % 120)), near(least + int(random() % (2 * type.bias())))};
  default:
    return {any(), any()};
  }
}

void expectCorrectQuotients(std::string_view typeName, const std::string& sequence, bool flushes) {
  const Type type = Type::named(typeName);
  auto flushed = [&](double x) { return flushes ? type.flush(x) : x; };
  std::mt19937_64 random;
  TestWave wave("gfx942");
  wave.mode &= flushes ? ~0x30U : ~0U;
  for (int round = 0; round < 2000; ++round) {
    std::array<std::pair<double, double>, 64> operands;
    for (auto& pair : operands)
      pair = drawOperands(type, random);
    wave.setV64(0, [&](unsigned lane) { return type.encode(operands[lane].first); });
    wave.setV64(2, [&](unsigned lane) { return type.encode(operands[lane].second); });
    wave.run(sequence);
    for (unsigned lane = 0; const auto& [numerator, denominator] : operands) {
      const double expected = flushed(Rounder{type}(mpfr_div, flushed(numerator), flushed(denominator)));
      const double actual = type.decode(wave.v64(4, lane++));
      ASSERT_TRUE(type.encode(actual) == type.encode(expected))
          << fmt::format("{:a} / {:a} gave {:a}, not {:a}", numerator, denominator, actual, expected);
    }
  }
  for (const char* step : {"scale", "fmas", "fixup"})
    recordChecked(fmt::format("v_div_{}_{}", step, typeName), Witness::Mpfr);
}

TEST(Division, RoundsSinglesCorrectly) { expectCorrectQuotients("f32", fmt::format(singleDivision, 3), false); }
TEST(Division, RoundsSinglesCorrectlyWithoutDenormals) {
  expectCorrectQuotients("f32", fmt::format(singleDivision, 0), true);
}
TEST(Division, RoundsDoublesCorrectly) { expectCorrectQuotients("f64", std::string(doubleDivision), false); }

} // namespace
} // namespace drywave::test
