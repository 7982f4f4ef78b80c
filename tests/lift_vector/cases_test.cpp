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
