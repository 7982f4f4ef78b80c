#include "harness/errors.h"
#include "support/file.h"
#include "support/process.h"

#include <gtest/gtest.h>

#include <csignal>

namespace drywave {
namespace {

TEST(Process, CapturesBothStreamsAndTheStatus) {
  const ProcessResult result = runProcess({{"sh", "-c", "cat; echo trouble >&2; exit 3"}}, "input");
  EXPECT_EQ(result.output, "input");
  EXPECT_EQ(result.errors, "trouble\n");
  EXPECT_EQ(result.status.code, 3);
}

TEST(Process, PassesMoreThanAPipeHolds) {
  const std::string text(1 << 20, 'x');
  EXPECT_EQ(runProcess({{"cat"}}, text).output, text);
}

TEST(Process, PassesArgumentsAsTheyAre) {
  const Command command{{"echo", "$HOME; *", "a"}};
  EXPECT_EQ(runProcess(command).output, "$HOME; * a\n");
  EXPECT_EQ(command.toString(), "echo '$HOME; *' a");
}

TEST(Process, ChangesTheEnvironmentAndFolderOfTheChildAlone) {
  const TemporaryFolder folder;
  writeFile(folder / "file", "contents");
  const Command command{
      {"sh", "-c", "echo $ADDED ${HOME-unset}; cat file"}, {{"ADDED", "yes"}, {"HOME", std::nullopt}}, folder.path()};
  EXPECT_EQ(runProcess(command).output, "yes unset\ncontents");
  EXPECT_EQ(environmentVariable("ADDED"), std::nullopt);
}

TEST(Process, ReportsTheSignalThatEndedIt) {
  Process process({{"sleep", "600"}});
  process.sendSignal(SIGTERM);
  EXPECT_EQ(process.wait().signal, SIGTERM);
  EXPECT_EQ(process.wait().code, 128 + SIGTERM);
}

TEST(Process, AMissingProgramIsAnError) {
  EXPECT_EQ(harness::errorFrom([] { runProcess({{"no-such-program"}}); }),
            "cannot run no-such-program: No such file or directory");
  EXPECT_EQ(findProgram("no-such-program"), std::nullopt);
  EXPECT_NE(findProgram("sh"), std::nullopt);
}

} // namespace
} // namespace drywave
