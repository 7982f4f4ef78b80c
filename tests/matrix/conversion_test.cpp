// Conversions of small floats against LLVM's APFloat.
#include "matrix/reference.h"
#include "support/text.h"
#include "support/witness.h"

#include <gtest/gtest.h>

#include <cmath>

namespace drywave::test {
namespace {

constexpr unsigned firstInput = 0, secondInput = 32, seed = 64, scale = 65, firstOutput = 96;
constexpr uint32_t saturatingMode = 1U << 23;

/// One conversion with its default modifiers, taken apart by its name.
class Conversion {
public:
  Conversion(TestWave& wave, const std::string& mnemonic)
      : wave_(&wave), mnemonic_(mnemonic), words_(split(mnemonic, '_')), to_(formatAt(2)), from_(formatAt(1)),
        scaled_(mnemonic.contains("scale")), stochastic_(mnemonic.contains("_sr_")) {
    const std::string& packing = words_[words_.size() - 3];
    count_ = packing == "pk"             ? 2
             : packing == "2xpk16"       ? 32
             : packing.starts_with("pk") ? std::stoi(packing.substr(2))
                                         : 1;
    const bool pairOfSingles = packing == "pk" && from_.bits() == 32 && !(stochastic_ && scaled_);
    inputs_ = pairOfSingles || packing == "2xpk16" ? 2 : 1;
  }

  void check() {
    const unsigned elements = count_ * wave_->waveSize();
    for (unsigned first = 0; first < 1024; first += elements) {
      // Each run has its own scale, since gfx1250 takes it from other lanes.
      const int exponent = scaled_ ? static_cast<int>(first / elements % 5) * 3 - 4 : 0;
      const uint32_t field = 127 + exponent;
      wave_->setV(scale,
                  [&](unsigned) { return words_[2] == "scale" ? field * 0x0101'0101 : field << 23 | 0x40'0001; });
      wave_->setV(seed, [&](unsigned lane) { return randomWord(first, lane); });
      for (unsigned i = 0; i < elements; ++i)
        setElement(*wave_, i % inputs_ == 0 ? firstInput : secondInput, i / count_, i % count_ / inputs_, from_.bits(),
                   input(first + i, exponent));
      wave_->run(assembly());
      for (unsigned i = 0; i < elements; ++i) {
        const double exact = std::ldexp(from_.decode(input(first + i, exponent)), widens() ? exponent : -exponent);
        const double actual = to_.decode(elementOf(*wave_, firstOutput, i / count_, i % count_, to_.bits()));
        ASSERT_PRED2(isSameNumber, actual, stochastic_ ? atRandom(exact, i / count_, i % count_) : nearest(exact))
            << assembly() << " of " << exact << " in element " << i % count_;
      }
    }
    recordChecked(mnemonic_, stochastic_ ? Witness::Own : Witness::Llvm);
  }

private:
  Format formatAt(unsigned fromEnd) const {
    return {words_[words_.size() - fromEnd], wave_->target().has(target::Feature::Fp8Fnuz)};
  }
  bool widens() const { return to_.bits() > from_.bits(); }

  /// Every pattern of a small source. For a wide one: the numbers of the result, the ties between them, and numbers
  /// just beside each tie, or anywhere between for random rounding.
  uint32_t input(unsigned index, int exponent) const {
    if (widens())
      return (index + index / 256) % (1U << from_.bits());
    const uint32_t pattern = to_.bits() == 16 ? randomWord(index, 0) >> 16 : index / 4 % (1U << to_.bits());
    double low = to_.decode(pattern), high = to_.decode(pattern + 1);
    if (to_.bits() < 8 || std::isfinite(low))
      high = std::abs(high) > std::abs(low) && std::isfinite(high) ? high : 2 * low - to_.decode(pattern - 1);
    if (index % 4 == 0 || !std::isfinite(high))
      return from_.encode(std::ldexp(low, exponent));
    const double share = stochastic_ ? (randomWord(index, 1) % 16) / 16.0 : 0.5;
    const uint32_t between = from_.encode(std::ldexp(low + share * (high - low), exponent));
    return stochastic_ || between << (33 - from_.bits()) == 0
               ? between
               : (between + index % 4 - 2) & (~0U >> (32 - from_.bits()));
  }

  double nearest(double exact) const {
    const bool saturates = to_.bits() < 8 || (to_.bits() == 8 && (wave_->mode & saturatingMode) != 0);
    const bool keepsInfinity = std::isinf(exact) && scaled_ && to_.bits() == 8 && wave_->target().name == "gfx1250";
    if (saturates && !keepsInfinity && std::abs(exact) > to_.largest())
      return std::copysign(to_.largest(), exact);
    return to_.decode(to_.encode(exact));
  }

  double atRandom(double exact, unsigned lane, unsigned element) const {
    if (!(std::abs(exact) <= to_.largest()))
      return beyondLargest(exact, lane, element);
    const auto [low, high] = to_.bracket(exact);
    return low != high && (exact - low) / (high - low) + randomFraction(lane, element) >= 1 ? high : low;
  }

  double beyondLargest(double exact, unsigned lane, unsigned element) const {
    const double step = to_.largest() - to_.decode(to_.encode(to_.largest()) - 1);
    const bool staysFinite = (std::abs(exact) - to_.largest()) / step + randomFraction(lane, element) < 1;
    return staysFinite ? std::copysign(to_.largest(), exact) : nearest(2 * exact);
  }

  double randomFraction(unsigned lane, unsigned element) const {
    const bool inHalves = wave_->target().name == "gfx1250" && count_ > 1;
    uint32_t state = wave_->v(seed)[lane];
    for (unsigned step = 0; step < (inHalves ? element / 2 : element); ++step)
      state = state << 1 ^ (state >> 31) * 197;
    return inHalves ? (state >> element % 2 * 16 & 0xffff) * 0x1p-16 : state * 0x1p-32;
  }

  std::string operand(unsigned first, unsigned bits) const {
    const bool namesHalves = wave_->target().has(target::Feature::True16);
    return vgprs(first, (bits + 31) / 32) + (bits == 16 && namesHalves ? ".l" : "");
  }

  std::string assembly() const {
    std::vector operands{operand(firstOutput, count_ * to_.bits()),
                         operand(firstInput, count_ / inputs_ * from_.bits())};
    if (inputs_ == 2)
      operands.push_back(operand(secondInput, count_ / inputs_ * from_.bits()));
    if (stochastic_)
      operands.push_back(vgprs(seed, 1));
    if (scaled_)
      operands.push_back(vgprs(scale, 1));
    return mnemonic_ + " " + join(operands);
  }

  TestWave* wave_;
  std::string mnemonic_;
  std::vector<std::string> words_;
  Format to_, from_;
  bool scaled_, stochastic_;
  unsigned count_ = 0, inputs_ = 0;
};

void checkEveryConversion(std::string_view target, unsigned expectedCount) {
  TestWave wave(target), saturating(target);
  saturating.mode |= saturatingMode;
  unsigned count = 0;
  for (const std::string& mnemonic : mnemonicsOf(target, {"v_cvt_"})) {
    const auto names = [&](std::string_view word) { return mnemonic.contains(word); };
    if (!names("_sr_") && !names("fp8") && !names("bf8") && !names("fp6") && !names("bf6") && !names("fp4"))
      continue;
    Conversion(wave, mnemonic).check();
    if (names("fp8_") || names("bf8_"))
      Conversion(saturating, mnemonic).check();
    ++count;
  }
  EXPECT_EQ(count, expectedCount);
}

TEST(SmallFloats, EveryConversionOfGfx942) { checkEveryConversion("gfx942", 8); }
TEST(SmallFloats, EveryConversionOfGfx950) { checkEveryConversion("gfx950", 59); }
TEST(SmallFloats, EveryConversionOfGfx1201) { checkEveryConversion("gfx1201", 8); }
TEST(SmallFloats, EveryConversionOfGfx1250) { checkEveryConversion("gfx1250", 63); }

struct Example {
  const char* target;
  const char* instruction;
  uint32_t result;
};

// The op_sel values of gfx950 are those to which clang lowers the builtins for the byte or half in question.
TEST(SmallFloats, ModifiersPickPartsOfRegisters) {
  for (const auto [target, instruction, result] : std::initializer_list<Example>{
           {"gfx942", "v_cvt_f32_fp8_sdwa v0, v2 src0_sel:BYTE_2", 0x4000'0000},
           {"gfx950", "v_cvt_pk_f32_fp8_sdwa v[0:1], v2 src0_sel:WORD_1", 0x4080'0000},
           {"gfx950", "v_cvt_pk_fp8_f32 v0, -v3, |v3| op_sel:[0,0,1]", 0x4040'aaaa},
           {"gfx950", "v_cvt_sr_fp8_f32 v0, v3, v4 op_sel:[0,0,1,0]", 0xaaaa'c0aa},
           {"gfx950", "v_cvt_sr_bf16_f32 v0, v3, v4 op_sel:[0,0,1]", 0xc000'aaaa},
           {"gfx950", "v_cvt_scalef32_f32_fp8 v0, v2, 4.0 op_sel:[1,0,0]", 0x4100'0000},
           {"gfx950", "v_cvt_scalef32_pk_f32_fp8 v[0:1], v2, 0.5 op_sel:[1,0,0]", 0x4000'0000},
           {"gfx950", "v_cvt_scalef32_pk_f16_fp4 v0, v2, 1.0 op_sel:[0,1,0]", 0x4000'8000},
           {"gfx950", "v_cvt_scalef32_f16_fp8 v0, v2, 1.0 op_sel:[1,0,1]", 0x4000'aaaa},
           {"gfx950", "v_cvt_scalef32_pk_fp4_f32 v0, v3, -v3, 2.0 op_sel:[0,0,1,0]", 0xaaaa'2aaa},
           {"gfx950", "v_cvt_scalef32_pk_fp4_f16 v0, v3, 1.0 op_sel:[0,0,1,0]", 0xaaaa'c0aa},
           {"gfx950", "v_cvt_scalef32_pk_fp8_f16 v0, v3, 1.0 op_sel:[0,0,1]", 0xc000'aaaa},
           {"gfx950", "v_cvt_scalef32_sr_fp8_f16 v0, v3, v4, 1.0 op_sel:[1,0,0,1]", 0xaac0'aaaa},
           {"gfx1201", "v_cvt_f32_fp8 v0, v2 byte_sel:1", 0x4000'0000},
           {"gfx1201", "v_cvt_pk_f32_fp8 v[0:1], v2.h", 0x4080'0000},
           {"gfx1201", "v_cvt_pk_fp8_f32 v0.h, v3, 1.0", 0x38c0'aaaa},
           {"gfx1201", "v_cvt_sr_bf8_f32 v0, v3, v4 byte_sel:3", 0xc0aa'aaaa},
           {"gfx1250", "v_cvt_f16_fp8 v0.h, v2 byte_sel:2", 0x4400'aaaa},
           {"gfx1250", "v_cvt_pk_f16_fp8 v0, v2.h", 0x4800'4400},
           {"gfx1250", "v_cvt_pk_fp8_f16 v0.h, v3", 0xc000'aaaa},
           {"gfx1250", "v_cvt_sr_fp8_f16 v0, v3.h, v4 byte_sel:1", 0xaaaa'c0aa},
           {"gfx1250", "v_cvt_sr_fp8_f16 v0, v3.l, v4 byte_sel:2", 0xaa00'aaaa},
           // With clamp, the format is E5M3.
           {"gfx1250", "v_cvt_f32_fp8 v0, v2 byte_sel:3 clamp", 0x3d00'0000},
           {"gfx1250", "v_cvt_pk_fp8_f32 v0.l, 0x47e00000, 1.0 clamp", 0xaaaa'78fe},
       }) {
    TestWave wave(target);
    wave.setV(0, [](unsigned) { return 0xaaaa'aaaa; });
    wave.setV(2, [](unsigned) { return 0x5048'4038; }); // 1, 2, 4 and 8 in OCP fp8.
    wave.setV(3, [](unsigned) { return 0xc000'0000; }); // -2, also as a half in the high bits.
    wave.run(instruction);
    EXPECT_EQ(wave.v(0)[0], result) << instruction;
  }
}

TEST(SmallFloats, ScalesCoverTheirWholeRange) {
  TestWave wave("gfx950");
  wave.setV(2, [](unsigned lane) { return std::array{0U, 254U << 23, 255U << 23}[lane % 3]; });
  wave.setV(3, [](unsigned) { return 0x38; });
  wave.run("v_cvt_scalef32_f32_fp8 v0, v3, v2\n v_cvt_scalef32_pk_fp8_f32 v1, v0, 0, v2");
  EXPECT_EQ(std::bit_cast<float>(wave.v(0)[0]), 0x1p-127F);
  EXPECT_EQ(std::bit_cast<float>(wave.v(0)[1]), 0x1p127F);
  EXPECT_TRUE(std::isnan(std::bit_cast<float>(wave.v(0)[2])));
  EXPECT_EQ(wave.v(1)[0], 0x38U);
  EXPECT_EQ(wave.v(1)[1], 0x38U);
  EXPECT_EQ(wave.v(1)[2], 0x7f7fU);
}

TEST(SmallFloats, Gfx1250TakesScalesFromEitherHalfOfTheWave) {
  TestWave wave("gfx1250");
  // Byte b of a lane in half h scales by 2^(4h + b).
  wave.setV(10, [](unsigned lane) { return 0x8281'807f + lane / 16 * 0x0404'0404; });
  wave.setV(12, [](unsigned) { return 0x38; });
  wave.setV(14, [](unsigned) { return 0x2; });
  const auto exponents = [&](std::string_view conversion, unsigned selection) {
    wave.run(fmt::format("v_cvt_scale_pk8_f32_{}, v10 scale_sel:{}", conversion, selection));
    return std::pair(std::ilogb(std::bit_cast<float>(wave.v(0)[3])), std::ilogb(std::bit_cast<float>(wave.v(0)[19])));
  };
  EXPECT_EQ(exponents("fp4 v[0:7], v14", 0), std::pair(0, 1));
  EXPECT_EQ(exponents("fp4 v[0:7], v14", 3), std::pair(6, 7));
  EXPECT_EQ(exponents("fp4 v[0:7], v14", 6), std::pair(1, 3));
  EXPECT_EQ(exponents("fp8 v[0:7], v[12:13]", 3), std::pair(6, 6));
  EXPECT_EQ(exponents("fp8 v[0:7], v[12:13]", 4), std::pair(1, 1));
  EXPECT_EQ(exponents("fp8 v[0:7], v[12:13]", 11), std::pair(6, 7));
}

} // namespace
} // namespace drywave::test
