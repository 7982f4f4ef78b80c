#include "ir/analysis.h"
#include "ir/phis.h"

#include <gtest/gtest.h>

namespace drywave::ir {
namespace {

/// Packs two phis, the low of which varies, and returns whether the high one does once pairs have been joined.
bool highHalfVaries(Op highSource, bool expectJoin) {
  Region region;
  region.blocks.resize(2);
  const auto phiOf = [&](Op source) {
    const Value operand = region.append({.op = source, .type = Type::B32});
    return region.append({.op = Op::Phi, .type = Type::B32, .block = 1, .operands = {operand}});
  };
  const Value low = phiOf(Op::LaneId), high = phiOf(highSource);
  const Value pair = region.append({.op = Op::Pack, .type = Type::B64, .block = 1, .operands = {low, high}});
  region.append({.op = Op::SetRegister, .block = 1, .operands = {pair}});
  EXPECT_EQ(joinPhiPairs(region), expectJoin);
  return findVarying(region)[high];
}

TEST(Phis, AreJoinedOnlyWhereNoUniformHalfWouldStartToVary) {
  EXPECT_TRUE(highHalfVaries(Op::LaneId, true));
  EXPECT_FALSE(highHalfVaries(Op::Constant, false));
}

} // namespace
} // namespace drywave::ir
