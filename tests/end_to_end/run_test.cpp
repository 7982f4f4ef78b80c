#include "end_to_end/run_fixture.h"
#include "support/descriptor.h"
#include "support/installation.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <thread>

namespace drywave {

using Json = nlohmann::json;

std::string RunFixture::builtProgram() const {
  misbehave("behave", {"--report", "built.json"});
  return Json::parse(workspace.read("built.json"))["command"][0];
}

namespace {

using RunCommand = RunFixture;

/// The first line that holds `code`, as in "misbehave.hip:10".
std::string lineOf(std::string_view code) {
  const std::string source = readTextFile(testProgram("misbehave.hip"));
  const std::string before = source.substr(0, source.find(code));
  return "misbehave.hip:" + std::to_string(std::ranges::count(before, '\n') + 1);
}

TEST_F(RunCommand, ReturnsTheProgramsStatusAndAddsNothingToItsOutput) {
  std::vector<std::string> arguments = misbehaving("behave");
  arguments.emplace_back("42");
  const Outcome outcome = workspace.drywave(arguments);
  EXPECT_EQ(outcome.status, 42) << outcome;
  EXPECT_EQ(outcome.output, "hipSuccess\n");
  EXPECT_EQ(outcome.errors, "");
}

TEST_F(RunCommand, LocatesAnAccessPastAnAllocation) {
  for (const char* engine : {"interp", "jit"}) {
    const Outcome outcome = misbehave("overrun", {"--engine", engine});
    EXPECT_EQ(outcome.status, 86) << outcome;
    EXPECT_EQ(outcome.output, "hipErrorIllegalAddress\n");
    EXPECT_THAT(outcome.errors,
                AllOf(HasSubstr("kernel store(int*, unsigned long): write of 4 bytes at 0x"),
                      HasSubstr(lineOf("values[index] = 1")), HasSubstr("global_store_dword"), HasSubstr("(1, 0, 0)"),
                      HasSubstr("(5, 0, 0)"), HasSubstr("400 bytes at 0x"), HasSubstr(" 0 bytes past the end")));
    EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("instead of")));
  }
}

TEST_F(RunCommand, LocatesAWildAddress) {
  const Outcome outcome = misbehave("wild");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("outside device memory"), HasSubstr(lineOf("values[index] = 1"))));
}

TEST_F(RunCommand, RefusesAPointerFromMalloc) {
  const Outcome outcome = misbehave("malloc");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("host memory, as from malloc"), HasSubstr(lineOf("values[index] = 1"))));
}

TEST_F(RunCommand, CatchesAFaultThatTheProgramNeverWaitsFor) { EXPECT_EQ(misbehave("overrun-unwatched").status, 86); }

TEST_F(RunCommand, LetsAFailingProgramLeaveItsKernelBehind) {
  const Outcome outcome = misbehave("spin-and-fail");
  EXPECT_EQ(outcome.status, 3) << outcome;
  EXPECT_EQ(outcome.errors, "");
}

TEST_F(RunCommand, PrintsAFailedAssertion) {
  const Outcome outcome = misbehave("assert");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("assertion `value == 1' failed"), HasSubstr("kernel insist(int)")));
}

TEST_F(RunCommand, NamesAnUnimplementedInstruction) {
  const Outcome outcome = misbehave("instruction");
  EXPECT_EQ(outcome.status, 87) << outcome;
  EXPECT_EQ(outcome.output, "hipErrorNotSupported\n");
  EXPECT_THAT(outcome.errors, testing::ContainsRegex("s_sendmsg.* 0x[0-9a-f]+"));
}

TEST_F(RunCommand, NamesAnUnimplementedCallOnce) {
  const Outcome outcome = misbehave("call");
  EXPECT_EQ(outcome.status, 87) << outcome;
  EXPECT_EQ(outcome.output, "hipErrorNotSupported\n");
  EXPECT_EQ(outcome.errors, "drywave: hipImportExternalSemaphore is not supported\n");
}

TEST_F(RunCommand, NamesTheTargetsThatAProgramHolds) {
  const Outcome outcome = workspace.drywave({"run", "--arch", "gfx1030", "--", builtProgram(), "behave", "5"});
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_EQ(outcome.output, "hipErrorNoBinaryForGpu\n");
  EXPECT_EQ(outcome.errors, "drywave: misbehave has no code for gfx1030; it holds gfx942 (choose with --arch)\n");
}

TEST_F(RunCommand, FailsWhenAProgramIgnoresThatItHasNoCode) {
  EXPECT_EQ(workspace.drywave({"run", "--arch", "gfx1030", "--", builtProgram(), "behave"}).status, 2);
}

TEST_F(RunCommand, TimesOutAnEndlessKernel) {
  for (const char* engine : {"interp", "jit"}) {
    const Outcome outcome = misbehave("spin", {"--timeout", "0.2", "--engine", engine});
    EXPECT_EQ(outcome.status, 86) << outcome;
    EXPECT_EQ(outcome.output, "hipErrorLaunchTimeOut\n");
    EXPECT_THAT(outcome.errors, HasSubstr("kernel spin(int*): timed out"));
  }
}

TEST_F(RunCommand, SaysWhereAnInterruptedKernelWas) {
  std::vector<std::string> arguments = misbehaving("spin", {"--timeout", "120"});
  arguments.insert(arguments.begin(), installation::program());
  const Descriptor errors(creat(workspace.path("errors").c_str(), 0600));
  std::signal(SIGINT, SIG_DFL); // A shell's background jobs start with it ignored.
  Process launcher(workspace.command(arguments), {.errors = errors.get()});
  while (!workspace.has("started") && workspace.read("errors").empty())
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  launcher.sendSignal(SIGINT);

  EXPECT_EQ(launcher.wait().code, 130);
  EXPECT_THAT(workspace.read("errors"),
              AllOf(HasSubstr("kernel spin(int*): interrupted"), HasSubstr(lineOf("while ("))));
}

TEST_F(RunCommand, TotalsAllProcessesInTheReport) {
  const Outcome outcome = workspace.drywave({"run", "--report", "report.json", "--", "sh", "-c",
                                             "$0 behave & $0 crash & $0 call & $0 overrun; wait", builtProgram()});
  EXPECT_EQ(outcome.status, 86) << outcome;
  const Json report = Json::parse(workspace.read("report.json"));
  EXPECT_EQ(report["version"], 1);
  EXPECT_EQ(report["status"], 86);
  EXPECT_EQ(report["programStatus"], 0);
  EXPECT_EQ(report["launches"], 3);
  EXPECT_EQ(report["unsupported"], Json::array({"hipImportExternalSemaphore"}));
  ASSERT_EQ(report["faults"].size(), 1);
  EXPECT_EQ(report["faults"][0]["thread"], Json::array({5, 0, 0}));
}

TEST_F(RunCommand, ReportsASignalAsAShellDoes) {
  const Outcome outcome = misbehave("crash");
  EXPECT_EQ(outcome.status, 128 + SIGKILL) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("signal 9"));
}

TEST_F(RunCommand, RejectsBadUsage) {
  const std::vector<std::pair<std::vector<std::string>, const char*>> cases{
      {{"run"}, "needs sources"},
      {{"run", "absent.hip"}, "absent.hip"},
      {{"run", "--", "./absent"}, "cannot run ./absent"},
      {{"run", "/bin/true"}, "drywave run -- /bin/true"},
      {{"run", "--report", "absent/report.json", "--", "true"}, "there is no folder absent"}};
  for (const auto& [arguments, complaint] : cases) {
    const Outcome outcome = workspace.drywave(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr(complaint));
  }
}

} // namespace
} // namespace drywave
