#include "harness/workspace.h"
#include "support/text.h"

#include <fmt/core.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace drywave {
namespace {

using harness::Outcome;
using Json = nlohmann::json;
using Arguments = std::vector<std::string>;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

const std::string source = harness::projectFile("tests/check_command/mistakes.hip");

unsigned lineOf(const std::string& comment) {
  const std::string text = readTextFile(source);
  return 1 + std::ranges::count(text.substr(0, text.find("// " + comment + '\n')), '\n');
}

std::string placeOf(const std::string& comment) { return fmt::format("mistakes.hip:{}", lineOf(comment)); }

class CheckCommand : public testing::Test {
protected:
  Outcome check(const std::string& options, const std::string& actions) const {
    Arguments arguments =
        split(fmt::format("check --report report.json{}{}", options.empty() ? "" : " ", options), ' ');
    arguments.insert(arguments.end(), {source, "--"});
    std::ranges::move(split(actions, ' '), std::back_inserter(arguments));
    return workspace.drywave(arguments);
  }

  Outcome drywave(const std::string& arguments) const { return workspace.drywave(split(arguments, ' ')); }
  Json json(const std::string& file) const { return Json::parse(workspace.read(file)); }

  /// Two kernels, of which the first reads a register too early, at line 4.
  void writeAssembly() const {
    std::string text;
    for (const auto& [name, wait] : {std::pair{"hasty", "s_nop 0"}, {"patient", "s_waitcnt lgkmcnt(0)"}})
      text += fmt::format(".text\n{0}: s_load_dword s2, s[0:1], 0\n{1}\nv_mov_b32 v0, s2\ns_endpgm\n.globl {0}\n"
                          ".type {0}, @function\n.p2align 8\n.rodata\n.p2align 6\n.amdhsa_kernel {0}\n"
                          ".amdhsa_kernarg_size 8\n.amdhsa_user_sgpr_kernarg_segment_ptr 1\n.amdhsa_next_free_sgpr 8\n"
                          ".amdhsa_next_free_vgpr 4\n.amdhsa_accum_offset 4\n.end_amdhsa_kernel\n",
                          name, wait);
    workspace.write("two kernels.s", text);
    workspace.write("two.s", text);
  }

  harness::Workspace workspace;
};

TEST_F(CheckCommand, ACleanRunHasTheProgramsStatus) {
  const Outcome outcome = check("--leaks", "behave behave fail");
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_EQ(outcome.errors, "drywave: checked 2 launches with memory,init,race,sync,wait,hazard: no findings\n");
}

TEST_F(CheckCommand, CheckingNothingIsNoSuccess) {
  const Outcome idle = check("", "nothing");
  EXPECT_EQ(idle.status, 87) << idle;
  EXPECT_THAT(idle.errors, HasSubstr("checked 0 launches"));
  const Outcome filtered = check("--kernel absent", "hurry");
  EXPECT_EQ(filtered.status, 87) << filtered;
  EXPECT_THAT(filtered.errors, HasSubstr("checked 0 of 1 launch"));
}

TEST_F(CheckCommand, AFindingNamesItsLineItsThreadAndItsAllocation) {
  const Outcome outcome = check("--tool memory", "overrun overrun overrun");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors,
              AllOf(HasSubstr("memory/out-of-bounds"), HasSubstr("fill(int*, unsigned int)"),
                    HasSubstr(placeOf("the store")), HasSubstr("(10, 0, 0)"), HasSubstr(placeOf("the allocation")),
                    HasSubstr("3 times"), EndsWith("checked 3 launches with memory: 1 finding\n")));
  const Json report = json("report.json");
  EXPECT_EQ(report["status"], 86);
  EXPECT_EQ(report["check"]["verdict"], "failed");
  const Json& finding = report["check"]["findings"].at(0);
  EXPECT_EQ(finding["source"]["line"], lineOf("the store"));
  EXPECT_EQ(finding["sites"][0]["thread"], Json({10, 0, 0}));
  EXPECT_EQ(finding["allocation"]["size"], 40);
  EXPECT_EQ(finding["allocatedAt"].back()["line"], lineOf("the allocation"));
  EXPECT_EQ(finding["count"], 3);
}

TEST_F(CheckCommand, FreesAndLeaksHaveHostLines) {
  const Outcome outcome = check("--leaks", "dangle leak");
  EXPECT_EQ(outcome.status, 86) << outcome;
  const Json findings = json("report.json")["check"]["findings"];
  ASSERT_EQ(findings.size(), 2U) << outcome;
  EXPECT_EQ(findings[0]["freedAt"].back()["line"], lineOf("the early free"));
  EXPECT_EQ(findings[1]["kind"], "leak");
  EXPECT_EQ(findings[1]["source"]["line"], lineOf("the other allocation"));
}

TEST_F(CheckCommand, TotalsAllProcesses) {
  check("", "behave");
  const std::string program = json("report.json")["command"][0];
  const Outcome outcome = workspace.drywave({"check", "--report", "all.json", "--", "sh", "-c",
                                             "$0 overrun hurry & $0 overrun behave; wait; exit 0", program});
  EXPECT_EQ(outcome.status, 86) << outcome;
  std::map<std::string, unsigned> counts;
  const Json report = json("all.json")["check"];
  for (const Json& finding : report["findings"])
    counts[finding["kind"]] = finding["count"];
  EXPECT_EQ(counts, (std::map<std::string, unsigned>{{"early-read", 1}, {"out-of-bounds", 2}}));
  EXPECT_EQ(report["checkedLaunches"], 4);
}

TEST_F(CheckCommand, FiltersSuppressesAndChoosesTheStatus) {
  EXPECT_EQ(check("--kernel fi*", "hurry overrun").status, 86);
  EXPECT_EQ(json("report.json")["check"]["findings"].size(), 1U);

  workspace.write("known.txt",
                  fmt::format("# Known.\r\nmemory:fill\r\nwait/early-*:{}\r\n", placeOf("the early read")));
  const Outcome outcome = check("--suppressions known.txt", "overrun hurry");
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(Not(HasSubstr("out-of-bounds")), EndsWith("no findings, 2 suppressed\n")));

  EXPECT_EQ(check("--error-exitcode 3", "overrun fail").status, 3);
  EXPECT_EQ(check("--error-exitcode 0", "overrun fail").status, 5);
}

TEST_F(CheckCommand, SarifHasFindingsAndFaults) {
  EXPECT_EQ(check("--sarif log.sarif", "overrun trap").status, 86);
  const Json log = json("log.sarif");
  EXPECT_EQ(log["version"], "2.1.0");
  const Json& results = log["runs"][0]["results"];
  ASSERT_EQ(results.size(), 2U);
  const auto lineIn = [](const Json& places) { return places.at(0)["physicalLocation"]["region"]["startLine"]; };
  EXPECT_EQ(results[0]["ruleId"], "memory/out-of-bounds");
  EXPECT_EQ(lineIn(results[0]["locations"]), lineOf("the store"));
  EXPECT_EQ(lineIn(results[0]["relatedLocations"]), lineOf("the allocation"));
  EXPECT_EQ(results[1]["ruleId"], "fault/instruction");
  EXPECT_EQ(lineIn(results[1]["locations"]), lineOf("the trap"));
}

TEST_F(CheckCommand, StaticChecksAFileAlone) {
  writeAssembly();
  const Outcome outcome = workspace.drywave({"check", "--static", "two kernels.s", "--json", "--sarif", "log.sarif"});
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("two kernels.s:4"), HasSubstr("s_waitcnt lgkmcnt(0)"),
                                    EndsWith("checked 2 kernels with wait,hazard: 1 finding\n")));
  EXPECT_EQ(Json::parse(outcome.output)["findings"].at(0)["kernel"], "hasty");
  EXPECT_EQ(json("log.sarif")["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
            "two%20kernels.s");

  ASSERT_EQ(drywave("compile two.s --arch gfx90a,gfx942 -o two.bundle").status, 0);
  EXPECT_THAT(drywave("check --static two.bundle").errors, HasSubstr("checked 4 kernels with wait,hazard: 2 findings"));
  EXPECT_EQ(drywave("check --static two.bundle --arch gfx90a --kernel patient").status, 0);
  EXPECT_EQ(drywave("check --static two.bundle --tool hazard").status, 0);
  EXPECT_EQ(drywave("check --static two.bundle --kernel absent").status, 87);
}

TEST_F(CheckCommand, LaunchChecksOneKernel) {
  writeAssembly();
  const std::string launch = "launch two.s --grid 1 --block 64 --arg u64:0 --kernel ";
  EXPECT_EQ(drywave(launch + "hasty").status, 0);
  EXPECT_EQ(drywave(launch + "patient --check all").status, 0);
  const Outcome outcome = drywave(launch + "hasty --check wait --json");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_EQ(Json::parse(outcome.output)["check"]["findings"].at(0)["source"]["line"], 4);
}

TEST_F(CheckCommand, RefusesWhatMakesNoSense) {
  writeAssembly();
  workspace.write("wrong.txt", "race:a\nrase:b\n");
  workspace.write("text.hsaco", "not code");
  const std::pair<const char*, const char*> cases[] = {
      {"check", "needs sources"},
      {"check --tool rice -- true", "did you mean race"},
      {"check --tool race --leaks -- true", "needs the memory tool"},
      {"check --json -- true", "--report"},
      {"check --suppressions wrong.txt -- true", "wrong.txt:2"},
      {"check --suppressions absent.txt -- true", "absent.txt"},
      {"check --sarif absent/log.sarif -- true", "cannot write"},
      {"check --error-exitcode 256 -- true", "255"},
      {"check --static two.s --tool race", "race needs a run"},
      {"check --static two.s two.s", "one file"},
      {"check --static text.hsaco", "text.hsaco"},
      {"launch two.s --grid 1 --block 1 --sarif log.sarif", "need --check"},
  };
  for (const auto& [arguments, words] : cases) {
    const Outcome outcome = drywave(arguments);
    EXPECT_EQ(outcome.status, 2) << arguments << '\n' << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr(words)) << arguments;
  }
}

} // namespace
} // namespace drywave
