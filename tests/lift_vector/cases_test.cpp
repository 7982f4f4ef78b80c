#include "lift/vector/vector.h"
#include "lift_vector/cases.h"
#include "support/text.h"

#include <gtest/gtest.h>

#include <set>

namespace drywave::test {
namespace {

void expectAllPass(const Cases& cases) {
  for (const Case& each : cases)
    if (const std::string failures = failuresOf(each); !failures.empty())
      ADD_FAILURE() << failures;
}

TEST(VectorInstructions, Integers) { expectAllPass(integerCases()); }
TEST(VectorInstructions, Bits) { expectAllPass(bitCases()); }
TEST(VectorInstructions, Comparisons) { expectAllPass(comparisonCases()); }
TEST(VectorInstructions, Floats) { expectAllPass(floatCases()); }
TEST(VectorInstructions, Conversions) { expectAllPass(conversionCases()); }

TEST(VectorInstructions, TheRunnerNoticesAWrongReference) {
  using In = const Inputs&;
  auto sum = [](In in) { return in.round(mpfr_add, in.x, in.y); };
  for (const Case& wrong : Cases{{"v_add_f32", "f32 f32 f32", sum, RoundsToNearest},
                                 {"v_pk_add_f16", "f16 f16 f16", sum, KeepsDenormals},
                                 {"v_cmpx_lt_f64", "mask f64 f64", [](In in) { return !(in.x >= in.y); }},
                                 {"v_add_co_u32", "u32+mask u32 u32", [](In in) { return in.a + in.b; }},
                                 {"v_add_i16", "u16 u16 u16", [](In in) { return in.a + in.b; }, Saturates}})
    EXPECT_TRUE(failuresOf(wrong).contains(": got ")) << wrong.mnemonics;
}

TEST(VectorInstructions, EveryMnemonicHasACase) {
  // These do not fit a case, and have tests of their own.
  std::set<std::string> tested = {"v_div_scale_f32",  "v_div_scale_f64",  "v_div_fmas_f32",  "v_div_fmas_f64",
                                  "v_fma_mix_f32",    "v_fma_mixlo_f16",  "v_fma_mixhi_f16", "v_fma_mix_f32_bf16",
                                  "v_fma_mixlo_bf16", "v_fma_mixhi_bf16", "v_pk_mov_b32",    "v_nop",
                                  "v_pipeflush",      "v_clrexcp"};
  for (const Cases& cases : {integerCases(), bitCases(), comparisonCases(), floatCases(), conversionCases()})
    for (const Case& each : cases)
      for (const std::string& mnemonic : split(each.mnemonics, ' '))
        tested.insert(mnemonic);
  lift::Table table;
  lift::addVectorAlu(table);
  for (std::string_view mnemonic : table.mnemonics())
    EXPECT_TRUE(tested.contains(std::string(mnemonic))) << mnemonic;
}

} // namespace
} // namespace drywave::test
