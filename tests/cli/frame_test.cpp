#include "harness/workspace.h"
#include "support/installation.h"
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

/// As the overview lists them. A few have two words.
std::vector<std::string> commandsOf(const Workspace& workspace) {
  std::vector<std::string> names;
  for (const std::string& line : split(workspace.drywave({"--help"}).output, '\n'))
    if (line.starts_with("  "))
      names.push_back(line.substr(2, line.find("  ", 2) - 2));
  EXPECT_GT(names.size(), 15U);
  return names;
}

TEST(CommandLine, EveryCommandHasHelpWithAnExample) {
  const Workspace workspace;
  std::vector<std::string> names = commandsOf(workspace);
  names.emplace_back("toolchain");
  for (const std::string& name : names) {
    const Outcome help = workspace.drywave(split(name + " --help", ' '));
    EXPECT_EQ(help.status, 0);
    EXPECT_TRUE(help.output.contains("Example:\n  drywave " + name)) << help;
    EXPECT_EQ(workspace.drywave(split("help " + name, ' ')).output, help.output);
  }
}

TEST(CommandLine, TheManPageHasEveryCommand) {
  const Workspace workspace;
  const std::string page = readTextFile(installation::root() + "/share/man/man1/drywave.1");
  for (const std::string& name : commandsOf(workspace))
    EXPECT_TRUE(page.contains(".SS \"" + name + "\"\n")) << name;
  EXPECT_TRUE(page.contains(".TP\n\\fB\\&\\-\\-threads\\fR \\fI\\&N\\fR\n\\&Host threads"));
  EXPECT_TRUE(page.contains("DRYWAVE_THREADS\\fR\n\\&The default of \\-\\-threads\n"));
}

TEST(CommandLine, BashCompletesCommandsOptionsAndValues) {
  const Workspace workspace;
  const std::string script = R"sh(eval "$("$0" completion bash)"
                                  COMP_WORDS=(drywave "$@") COMP_CWORD=$#
                                  _drywave "$0"; echo -n "${COMPREPLY[*]}")sh";
  const auto complete = [&](const std::string& line) {
    std::vector<std::string> command = split(line, ' ');
    command.insert(command.begin(), {"bash", "-ec", script, installation::program()});
    const Outcome outcome = workspace.run(command);
    EXPECT_EQ(outcome.status, 0) << outcome;
    return outcome.output;
  };
  EXPECT_EQ(complete("to"), "toolchain");
  EXPECT_EQ(complete("help ver"), "verify");
  EXPECT_EQ(complete("toolchain "), "build check list pack");
  EXPECT_EQ(complete("toolchain build --inst"), "--install-deps");
  EXPECT_EQ(complete("run a.hip --numerics "), "exact fast");
  EXPECT_EQ(complete("compile --arch gfx942,gfx120"), "gfx942,gfx1200 gfx942,gfx1201");
  EXPECT_EQ(complete("completion z"), "zsh");
  for (const char* line : {"run ", "run --report ", "run -- ls --a", "nonsense --"}) // The shell then offers files.
    EXPECT_EQ(complete(line), "") << line;
}

TEST(CommandLine, BadUsageSaysWhatIsWrong) {
  const Workspace workspace;
  expectBadUsage(workspace, {}, "a command is needed");
  expectBadUsage(workspace, {"compil"}, "unknown command 'compil'; did you mean compile?");
  expectBadUsage(workspace, {"tolchain", "list"}, "did you mean toolchain?");
  expectBadUsage(workspace, {"toolchain"}, "toolchain needs a command");
  expectBadUsage(workspace, {"toolchain", "lst"}, "did you mean toolchain list?");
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

TEST(CommandLine, EveryOutputIsCheckedBeforeTheWork) {
  const Workspace workspace;
  workspace.write("a.cl", "no command gets as far as to read this");
  for (const std::string command : {"compile a.cl -o", "compile a.cl -o b --depfile", "translate a.cl --to gfx942 -o",
                                    "instrument a.cl --probe nop --at all -o", "run a.cl --report",
                                    "profile a.cl --report", "check --static a.cl --report"}) {
    expectBadUsage(workspace, split(command + " absent/out", ' '), "there is no folder absent");
    expectBadUsage(workspace, split(command + " .", ' '), "is a folder");
    expectBadUsage(workspace, split(command + " ./a.cl", ' '), "would overwrite an input");
  }
}

TEST(CommandLine, AVariableSetsADefaultThatAnOptionOverrides) {
  Workspace workspace;
  workspace.setVariable("DRYWAVE_ARCH", "pentium");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a"}, "DRYWAVE_ARCH: unknown target 'pentium'");
  expectBadUsage(workspace, {"compile", "a.hip", "-o", "a", "--arch", "gfx942"}, "cannot read a.hip");
}

} // namespace
} // namespace drywave::harness
