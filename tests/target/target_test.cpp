#include "support/error.h"
#include "target/target.h"

#include <gtest/gtest.h>

namespace drywave::target {
namespace {

bool runs(std::string_view device, std::string_view code) {
  return TargetId::parse(device).canRun(TargetId::parse(code));
}

std::string parseError(std::string_view text) {
  try {
    TargetId::parse(text);
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::InvalidInput);
    EXPECT_FALSE(TargetId::tryParse(text));
    return error.what();
  }
  return "no error";
}

TEST(Target, NamesAndMachinesAreUnique) {
  for (const Target& target : allTargets()) {
    EXPECT_EQ(findTarget(target.name), &target);
    EXPECT_EQ(findTargetByElfMachine(target.elfMachine), &target);
  }
  EXPECT_EQ(findTarget("gfx803"), nullptr);
  EXPECT_EQ(findTargetByElfMachine(0), nullptr);
}

TEST(Target, GenericTargetsBehaveAsTheirFirstMember) {
  EXPECT_EQ(findTarget("gfx9-4-generic")->hardware().name, "gfx942");
  EXPECT_EQ(findTarget("gfx10-3-generic")->hardware().name, "gfx1030");
  EXPECT_EQ(findTarget("gfx11-generic")->hardware().name, "gfx1100");
  EXPECT_EQ(findTarget("gfx12-generic")->hardware().name, "gfx1200");
  EXPECT_EQ(findTarget("gfx1151")->hardware().name, "gfx1151");
}

TEST(TargetId, PrintsSuffixesInCanonicalOrder) {
  EXPECT_EQ(TargetId::parse("GFX90A:xnack-:SramEcc+").str(), "gfx90a:sramecc+:xnack-");
  EXPECT_EQ(TargetId::parse("gfx1100").str(), "gfx1100");
}

TEST(TargetId, ADeviceHasEverySettingDecided) {
  EXPECT_EQ(TargetId::parse("gfx9-4-generic").asDevice().str(), "gfx942:sramecc+:xnack-");
  EXPECT_EQ(TargetId::parse("gfx90a:xnack+").asDevice().str(), "gfx90a:sramecc+:xnack+");
  EXPECT_EQ(TargetId::parse("gfx1201").asDevice().str(), "gfx1201");
}

TEST(TargetId, DevicesRunTheirOwnCodeAndThatOfTheirFamily) {
  EXPECT_TRUE(runs("gfx1151", "gfx11-generic"));
  EXPECT_TRUE(runs("gfx950", "gfx9-4-generic"));
  EXPECT_TRUE(runs("gfx11-generic", "gfx1100"));
  EXPECT_TRUE(runs("gfx11-generic", "gfx11-generic"));
  EXPECT_FALSE(runs("gfx11-generic", "gfx1101"));
  EXPECT_FALSE(runs("gfx1101", "gfx1100"));
  EXPECT_FALSE(runs("gfx1250", "gfx12-generic"));
  EXPECT_FALSE(runs("gfx90a", "gfx9-4-generic"));
}

TEST(TargetId, SettingsMustAgreeWhereBothSidesHaveOne) {
  EXPECT_TRUE(runs("gfx90a:xnack-", "gfx90a"));
  EXPECT_TRUE(runs("gfx90a", "gfx90a:xnack+"));
  EXPECT_FALSE(runs("gfx90a:xnack-", "gfx90a:xnack+"));
  EXPECT_FALSE(runs("gfx90a:sramecc+:xnack-", "gfx90a:sramecc-:xnack-"));
}

TEST(TargetId, BadNamesAreExplained) {
  EXPECT_EQ(parseError("gfx94"), "unknown target 'gfx94'; did you mean gfx942?");
  EXPECT_EQ(parseError("gfx1100:xnack+"), "target 'gfx1100:xnack+': gfx1100 has no xnack setting");
  EXPECT_EQ(parseError("gfx90a:xnack+:xnack-"), "target 'gfx90a:xnack+:xnack-': xnack is set twice");
  for (const char* text : {"gfx90a:", "gfx90a:xnack", "gfx90a:xnack?", "gfx90a::xnack+"})
    EXPECT_NE(parseError(text).find("is none of"), std::string::npos) << text;
  EXPECT_TRUE(parseError("").starts_with("unknown target"));
}

} // namespace
} // namespace drywave::target
