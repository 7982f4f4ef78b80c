#include "harness/workspace.h"
#include "support/text.h"

#include <gtest/gtest.h>

namespace drywave::harness {
namespace {

void expectBadUsage(const Workspace& workspace, const std::vector<std::string>& arguments, std::string_view message) {
  const Outcome outcome = workspace.drywave(arguments);
  EXPECT_EQ(outcome.status, 2) << outcome;
  EXPECT_EQ(outcome.output, "");
  EXPECT_TRUE(outcome.errors.starts_with("drywave: ") && outcome.errors.contains(message)) << outcome;
}

TEST(CommandLine, PrintsItsVersion) {
  const Outcome outcome = Workspace().drywave({"--version"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.output.starts_with("drywave 0.")) << outcome;
}

TEST(CommandLine, EveryCommandHasHelpWithAnExample) {
  const Workspace workspace;
  unsigned commands = 0;
  for (const std::string& line : split(workspace.drywave({"--help"}).output, '\n')) {
    if (!line.starts_with("  "))
      continue;
    const std::string name = split(line.substr(2), ' ').front();
    const Outcome help = workspace.drywave({name, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(help.output.contains("Example:\n  drywave " + name)) << help;
    EXPECT_EQ(workspace.drywave({"help", name}).output, help.output);
    ++commands;
  }
  EXPECT_GT(commands, 0U);
}

TEST(CommandLine, BadUsageSaysWhatIsWrong) {
  const Workspace workspace;
  expectBadUsage(workspace, {}, "a command is needed");
  expectBadUsage(workspace, {"compil"}, "unknown command 'compil'; did you mean compile?");
  expectBadUsage(workspace, {"compile", "a.hip", "--ach=gfx942"}, "did you mean --arch?");
  expectBadUsage(workspace, {"compile", "a.hip"}, "--output is required");
  expectBadUsage(workspace, {"compile", "a.hip", "-o"}, "--output");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a", "-o", "b"}, "--output");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a", "--emit", "bundel"}, "did you mean bundle?");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a", "-O7"}, "-O: '7' is not one of");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a", "--arch", "gfx9422"}, "--arch: unknown target");
}

TEST(CommandLine, ChecksTheOptionsOfARun) {
  const Workspace workspace;
  for (const char* count : {"0", "-1", "2x", "99999999999999999999"})
    expectBadUsage(workspace, {"run", std::string("--threads=") + count, "--", "true"}, "is not a whole number");
  for (const char* seconds : {"0", "nan", "1s"})
    expectBadUsage(workspace, {"run", "--timeout", seconds, "--", "true"}, "is not a positive number of seconds");
  expectBadUsage(workspace, {"run", "--engine", "git", "--", "true"}, "did you mean jit?");
}

TEST(CommandLine, AVariableSetsADefaultThatAnOptionOverrides) {
  Workspace workspace;
  workspace.setVariable("DRYWAVE_ARCH", "pentium");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a"}, "DRYWAVE_ARCH: unknown target 'pentium'");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a", "--arch", "gfx942"}, "cannot read a.hip");
}

} // namespace
} // namespace drywave::harness
