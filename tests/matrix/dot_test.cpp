#include "matrix/reference.h"
#include "support/text.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

bool accumulatesInPlace(const std::string& mnemonic) { return mnemonic.contains("c_"); }

/// v0 = v1 . v2 + v3, or + v0.
std::string assemblyOf(const std::string& mnemonic) {
  if (mnemonic.starts_with("v_dual"))
    return mnemonic + " v0, v1, v2 :: v_dual_mov_b32 v5, v4";
  if (accumulatesInPlace(mnemonic))
    return mnemonic + " v0, v1, v2";
  return mnemonic + (mnemonic.contains("32_") ? " v0, v1, v2, v3" : " v0.l, v1, v2, v3.l");
}

void checkIntegers(TestWave& wave, const std::string& mnemonic, bool signedA, bool signedB, bool clamps) {
  const unsigned bits = 32 / (mnemonic[5] - '0');
  const bool signedSum = mnemonic.contains("_i32");
  // Most addends lie near a limit of their type.
  const auto addend = [](unsigned lane) {
    return (lane << 31) + (static_cast<int32_t>(randomWord(0, lane)) >> lane % 32);
  };
  wave.setV(1, [](unsigned lane) { return randomWord(1, lane); });
  wave.setV(2, [](unsigned lane) { return randomWord(2, lane); });
  wave.setV(accumulatesInPlace(mnemonic) ? 0 : 3, addend);
  const std::string signs = mnemonic.contains("_iu") ? fmt::format(" neg_lo:[{:d},{:d},0]", signedA, signedB) : "";
  const std::string text = assemblyOf(mnemonic) + signs + (clamps ? " clamp" : "");
  wave.run(text);

  const auto extended = [](int64_t value, unsigned width, bool isSigned) {
    return isSigned ? value - (value >> (width - 1) << width) : value;
  };
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    int64_t sum = extended(addend(lane), 32, signedSum);
    for (unsigned i = 0; i < 32 / bits; ++i)
      sum += extended(elementOf(wave, 1, lane, i, bits), bits, signedA) *
             extended(elementOf(wave, 2, lane, i, bits), bits, signedB);
    if (clamps)
      sum = signedSum ? std::clamp<int64_t>(sum, INT32_MIN, INT32_MAX) : std::min<int64_t>(sum, UINT32_MAX);
    ASSERT_EQ(wave.v(0)[lane], static_cast<uint32_t>(sum)) << text << " in lane " << lane;
  }
}

/// The numbers are small multiples of a half, so the order of the additions does not matter.
void checkFloats(TestWave& wave, const std::string& mnemonic) {
  const std::vector<std::string> words = split(mnemonic.substr(mnemonic.find("dot")), '_');
  const Format result(words[1]), a(words[2]), b(words.back());
  const auto number = [](unsigned source, unsigned lane) {
    return static_cast<int>(randomWord(source, lane) % 15 - 7) / 2.0;
  };
  std::vector<double> sums;
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane) {
    sums.push_back(number(0, lane));
    wave.v(accumulatesInPlace(mnemonic) ? 0 : 3)[lane] = result.encode(sums[lane]);
    for (unsigned i = 0; i < 32 / a.bits(); ++i) {
      setElement(wave, 1, lane, i, a.bits(), a.encode(number(1 + i, lane)));
      setElement(wave, 2, lane, i, b.bits(), b.encode(number(5 + i, lane)));
      sums[lane] += number(1 + i, lane) * number(5 + i, lane);
    }
  }
  wave.run(assemblyOf(mnemonic));
  for (unsigned lane = 0; lane < wave.waveSize(); ++lane)
    ASSERT_EQ(result.decode(wave.v(0)[lane]), sums[lane]) << mnemonic << " in lane " << lane;
}

TEST(DotProduct, EveryInstructionMatchesAPlainSum) {
  std::set<std::string> checked;
  for (const char* target : {"gfx950", "gfx1100", "gfx1201"}) {
    TestWave wave(target);
    for (const std::string& mnemonic : mnemonicsOf(target, {"v_dot", "v_dual_dot"})) {
      checked.insert(mnemonic);
      if (mnemonic.contains('f')) {
        checkFloats(wave, mnemonic);
        continue;
      }
      const bool mixed = mnemonic.contains("_iu"), isSigned = mnemonic.contains("_i32");
      checkIntegers(wave, mnemonic, isSigned, isSigned && !mixed, false);
      if (!accumulatesInPlace(mnemonic))
        checkIntegers(wave, mnemonic, isSigned && !mixed, isSigned, true);
    }
  }
  EXPECT_EQ(checked.size(), 24U);
}

struct DotExample {
  const char* target;
  const char* instruction;
  uint32_t result;
};

TEST(DotProduct, ObeysModifiersAndConstants) {
  const auto single = [](float number) { return std::bit_cast<uint32_t>(number); };
  for (const auto [target, instruction, result] : std::initializer_list<DotExample>{
           {"gfx1030", "v_dot2_f32_f16 v0, v1, v2, v0 op_sel:[1,0,0] op_sel_hi:[0,1,1]", single(6 + 5 - 100)},
           {"gfx1030", "v_dot2_f32_f16 v0, v1, v2, v0 neg_lo:[1,0,1]", single(-3 + 10 + 100)},
           {"gfx1201", "v_dot2_f32_f16 v0, v1, v2, v0 neg_hi:[0,1,1]", single(3 - 10 + 100)},
           {"gfx1201", "v_dot2_f32_f16 v0, v2, 2.0, 0.5 op_sel_hi:[1,0,1]", single(6 + 10 + 0.5)},
           {"gfx1030", "v_dot2c_f32_f16 v0, 2.0, v2", single(6 - 100)},
           {"gfx1100", "v_dot2acc_f32_f16 v0, 2.0, v2", single(6 + 10 - 100)},
           {"gfx950", "v_dot2c_f32_bf16_e64 v0, |v1|, v1", single(0x1p-14 - 4 - 100)},
           {"gfx1201", "v_dot2_f16_f16 v0.h, -v1, v2, v1.h", 0xc980'0000},
           {"gfx1030", "v_dot2_u32_u16 v0, v3, v2, 1 op_sel_hi:[0,1,1]", 0x4200 + 0x4500 + 1},
           {"gfx1030", "v_dot4_i32_i8 v0, v3, -1, 5", 4},
           // Only gfx90a loses the denormal.
           {"gfx90a", "v_dot2_f32_f16 v0, v3, v1, 0", 0},
           {"gfx942", "v_dot2_f32_f16 v0, v3, v1, 0", single(0x1p-24)},
       }) {
    TestWave wave(target);
    wave.setV(0, [&](unsigned) { return single(-100); });
    wave.setV(1, [](unsigned) { return 0x4000'3c00; }); // The halves 1 and 2.
    wave.setV(2, [](unsigned) { return 0x4500'4200; }); // 3 and 5.
    wave.setV(3, [](unsigned) { return 1; });
    wave.run(instruction);
    EXPECT_EQ(wave.v(0)[0], result) << instruction;
  }
}

} // namespace
} // namespace drywave::test
