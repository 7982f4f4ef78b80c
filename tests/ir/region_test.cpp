#include "ir/expression.h"
#include "ir/serialise.h"

#include <gtest/gtest.h>

namespace drywave::ir {
namespace {

Region leavingAt(auto address) {
  Region region;
  region.blocks.resize(1);
  Builder builder(region);
  builder.add(Op::Exit, Type::None, {address(builder).value});
  return region;
}

U64 pastTheImage(Builder& builder) { return input(builder, Input::ImageAddress) + 256; }

TEST(Region, PrintsANodeALine) { EXPECT_EQ(print(leavingAt(pastTheImage), 2), "%2:B64 = Add %0 0x100"); }

TEST(Region, VerifierRefusesAVaryingTarget) {
  EXPECT_NO_THROW(verify(leavingAt(pastTheImage)));
  EXPECT_THROW(verify(leavingAt([](Builder& builder) { return widen(laneId(builder)); })), std::logic_error);
}

TEST(Region, SurvivesSerialising) {
  const Region region = leavingAt(pastTheImage);
  Bytes bytes = serialise(region);
  EXPECT_EQ(print(deserialise(bytes)), print(region));
  bytes.pop_back();
  EXPECT_THROW(deserialise(bytes), Error);
}

} // namespace
} // namespace drywave::ir
