#include "harness/workspace.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace drywave::cli {
namespace {

using harness::Outcome;
using harness::Workspace;

bool holds(const nlohmann::json& list, const std::string& name) {
  return std::find(list.begin(), list.end(), name) != list.end();
}

TEST(Targets, ListsProductsAndTheMembersOfGenericTargets) {
  const Outcome outcome = Workspace().drywave({"targets"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(outcome.output.contains("gfx950           64      160 KiB  sramecc, xnack  AMD Instinct MI355X\n"))
      << outcome;
  EXPECT_TRUE(outcome.output.contains("gfx1200; its code runs on gfx1200, gfx1201\n")) << outcome;
}

TEST(Targets, RefusesAnUnknownTarget) {
  const Outcome outcome = Workspace().drywave({"targets", "--arch", "gfx94"});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_TRUE(outcome.errors.contains("did you mean gfx942?")) << outcome;
}

TEST(Targets, SortsMnemonicsByHowWellTheyRun) {
  const Outcome json = Workspace().drywave({"targets", "--coverage", "--json", "--arch", "gfx1030"});
  ASSERT_EQ(json.status, 0) << json;
  const nlohmann::json coverage = nlohmann::json::parse(json.output).at("targets").at(0).at("coverage");
  EXPECT_TRUE(holds(coverage["exact"], "v_add_f32"));
  EXPECT_TRUE(holds(coverage["approximate"], "v_exp_f32"));
  EXPECT_TRUE(holds(coverage["graphics"], "exp"));
  EXPECT_TRUE(holds(coverage["rayTracing"], "image_bvh_intersect_ray"));
  EXPECT_EQ(coverage["compute"],
            coverage["exact"].size() + coverage["approximate"].size() + coverage["unsupported"].size());

  const Outcome text = Workspace().drywave({"targets", "--coverage", "--arch", "gfx1030"});
  for (const nlohmann::json& gap : coverage["unsupported"])
    EXPECT_TRUE(text.output.contains(gap["mnemonic"].get<std::string>())) << text;
}

TEST(Targets, AtLeast98PercentOfEveryFamilysComputeMnemonicsLift) {
  const Outcome outcome = Workspace().drywave({"targets", "--coverage", "--json", "--arch",
                                               "gfx908,gfx90a,gfx942,gfx950,gfx1030,gfx1100,gfx1150,gfx1201,gfx1250"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  const nlohmann::json targets = nlohmann::json::parse(outcome.output).at("targets");
  ASSERT_EQ(targets.size(), 9);
  for (const nlohmann::json& target : targets)
    EXPECT_GE(target["coverage"]["supportedPercent"], 98) << target["name"];
}

} // namespace
} // namespace drywave::cli
