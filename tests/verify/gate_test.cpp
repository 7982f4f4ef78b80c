#include "project.h"
#include "verify/contents.h"
#include "verify/gate.h"

#include <cmath>

namespace drywave::verify {
namespace {

using harness::bytesOf;

const NumberType& type(std::string_view name) { return *NumberType::find(name); }

template <typename T>
Difference difference(std::string_view name, const Gate& gate, const std::vector<T>& expected,
                      const std::vector<T>& actual) {
  const Layout layout{expected.size() * sizeof(T), &type(name)};
  return compare(gate, {layout, bytesOf(expected), bytesOf(actual)});
}

bool passes(const Gate& gate, float expected, float actual) {
  return difference<float>("f32", gate, {expected}, {actual}).count == 0;
}

uint64_t steps(std::string_view name, uint64_t expected, uint64_t actual) {
  const Layout layout{type(name).bytes, &type(name)};
  return compare({}, {layout, bytesOf(std::vector{expected}), bytesOf(std::vector{actual})}).worstSteps;
}

TEST(Gate, CountsStepsInEachFormatAndAcrossZero) {
  EXPECT_EQ(steps("f64", 0x3ff0000000000000, 0x3feffffffffffffe), 2U);
  EXPECT_EQ(steps("f64", 0x7fefffffffffffff, 0xffefffffffffffff), 0xffdffffffffffffe);
  EXPECT_EQ(steps("f32", 0x00000002, 0x80000001), 3U);
  EXPECT_EQ(steps("f16", 0x3c00, 0x4000), 1024U);
  EXPECT_EQ(steps("bf16", 0x3f80, 0x4000), 128U);
  EXPECT_EQ(steps("fp8", 0x7e, 0x78), 6U);
  EXPECT_EQ(steps("fp8", 0x7e, 0x7f), UINT64_MAX);
  EXPECT_EQ(steps("fp8fnuz", 0x7e, 0x7f), 1U);
  EXPECT_EQ(steps("fp8fnuz", 0x00, 0x80), UINT64_MAX);
  EXPECT_EQ(steps("bf8", 0x7b, 0x7c), UINT64_MAX);
  EXPECT_EQ(steps("i8", 0x7f, 0x80), 255U);
  EXPECT_EQ(steps("u8", 0x7f, 0x80), 1U);
}

TEST(Gate, NoToleranceLetsANanOrAnInfinityStandForANumber) {
  for (const Gate& gate :
       {Gate{.steps = INT64_MAX}, Gate{.absolute = 1e300}, Gate{.relative = 1e300}, Gate{.psnr = 0}}) {
    SCOPED_TRACE(gate.str());
    for (const float odd : {NAN, INFINITY}) {
      EXPECT_FALSE(passes(gate, 1, odd));
      EXPECT_FALSE(passes(gate, odd, 1));
      EXPECT_TRUE(passes(gate, odd, odd));
    }
    EXPECT_FALSE(passes(gate, INFINITY, -INFINITY));
    EXPECT_TRUE(passes(gate, NAN, -NAN));
    EXPECT_TRUE(passes(gate, 0, -0.0F));
  }
  EXPECT_FALSE(passes({}, NAN, -NAN));
  EXPECT_FALSE(passes({}, 0, -0.0F));
}

TEST(Gate, AllowancesAddUpAndEveryGateMustHold) {
  EXPECT_TRUE(passes({.absolute = 0.5, .relative = 0.25}, -8, -10.5));
  EXPECT_FALSE(passes({.absolute = 0.5, .relative = 0.25}, -8, -10.625));
  EXPECT_FALSE(passes({.relative = 0.25}, 0, 1e-30));
  EXPECT_FALSE(passes({.steps = 1, .absolute = 1}, 8, 8.5));
  EXPECT_EQ(difference<uint64_t>("u64", {.absolute = 0.5}, {UINT64_MAX}, {UINT64_MAX - 1}).count, 1U);
}

TEST(Gate, CountsStepsOfANarrowerFormatWithinItsRange) {
  const Gate gate{.steps = 1, .stepsOf = &type("fp8")};
  EXPECT_TRUE(passes(gate, 1, 1.15));
  EXPECT_FALSE(passes(gate, 1, 1.25));
  EXPECT_FALSE(passes(gate, 448, 1e6));
}

TEST(Gate, MeasuresPsnrAgainstThePeak) {
  const auto measure = [](const Gate& gate) { return difference<uint8_t>("u8", gate, {0, 9, 9, 9}, {0, 7, 9, 9}); };
  EXPECT_NEAR(measure({.psnr = 48}).psnr.value(), 48.1308, 1e-4);
  EXPECT_EQ(measure({.psnr = 48}).count, 0U);
  EXPECT_EQ(measure({.psnr = 48.2}).first, 1U);
  EXPECT_DOUBLE_EQ(measure({.psnr = 1, .peak = 10}).psnr.value(), 20);
}

TEST(NumberType, RoundsToTheNearestSmallFloatWithTiesToEven) {
  for (const char* name : {"fp8", "bf8", "fp8fnuz", "bf8fnuz"}) {
    const NumberType& format = type(name);
    uint64_t bits = 0;
    for (; bits < 0x7f && std::isfinite(format.valueOf(bits + 1)); ++bits) {
      const double low = format.valueOf(bits), high = format.valueOf(bits + 1), middle = (low + high) / 2;
      EXPECT_EQ(format.bitsOf(std::nextafter(middle, low)), bits) << name;
      EXPECT_EQ(format.bitsOf(middle), bits + bits % 2) << name;
      EXPECT_EQ(format.bitsOf(-high), 0x81 + bits) << name;
    }
    EXPECT_EQ(format.bitsOf(1e30), bits) << name;
    EXPECT_EQ(format.valueOf(format.bitsOf(-1e-30)), 0) << name;
  }
  EXPECT_EQ(type("fp8").bitsOf(448), 0x7eU);
  EXPECT_EQ(type("i8").bitsOf(-1000), 0x80U);
  EXPECT_EQ(type("u64").bitsOf(1e30), UINT64_MAX);
}

TEST(Generator, IsSplitMix64) {
  EXPECT_EQ(randomBits(0, 0), 0xe220a8397b1dcdaf);
  EXPECT_EQ(randomBits(0, 2), 0x06c45d188009454fU);
}

} // namespace
} // namespace drywave::verify
