#include "end_to_end/run_fixture.h"

namespace drywave {
namespace {

class RuntimeDevices : public RunFixture {
protected:
  Outcome check(const std::string& name, const std::string& devices = "2", const std::string& memory = "64M") const {
    return workspace.drywave({"run", "--devices", devices, "--memory", memory, testProgram("devices.hip"), "--", name});
  }

  void expectPasses(const std::string& name) const {
    const Outcome outcome = check(name);
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
};

TEST_F(RuntimeDevices, HaveTheirOwnMemoryVariablesAndStreams) { expectPasses("apart"); }
TEST_F(RuntimeDevices, AreChosenByContexts) { expectPasses("contexts"); }
TEST_F(RuntimeDevices, WaitForValuesInMemory) { expectPasses("values"); }
TEST_F(RuntimeDevices, AllocateFromPools) { expectPasses("pools"); }
TEST_F(RuntimeDevices, ReuseABlockWhoseFreeIsQueued) { expectPasses("reuse"); }
TEST_F(RuntimeDevices, MapOneMemoryTwice) { expectPasses("mappings"); }
TEST_F(RuntimeDevices, KeepAdvice) { expectPasses("advice"); }
TEST_F(RuntimeDevices, ShareMemoryWithAnotherProcess) { expectPasses("share"); }
TEST_F(RuntimeDevices, ShareAPoolWithAnotherProcess) { expectPasses("export"); }
TEST_F(RuntimeDevices, AnswerAsAmdsDo) { expectPasses("answers"); }

TEST_F(RuntimeDevices, LetKernelsAllocateAndTrap) {
  const Outcome outcome = check("heap");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_EQ(outcome.output, "9900\nhipErrorLaunchFailure\n") << outcome;
}

TEST_F(RuntimeDevices, LetGridsMeetOnlyInACooperativeLaunch) {
  for (const char* command : {"run", "check"}) {
    const Outcome outcome = workspace.drywave({command, "--devices", "2", testProgram("devices.hip"), "--", "meet"});
    EXPECT_EQ(outcome.status, 86) << outcome;
    EXPECT_EQ(outcome.output, "met\n") << outcome;
    EXPECT_THAT(outcome.errors,
                AllOf(HasSubstr("only a cooperative launch has a grid barrier"), testing::Not(HasSubstr("race/"))));
  }
}

TEST_F(RuntimeDevices, ReachAPeerOnlyWhileThatIsEnabled) {
  const Outcome outcome = check("peers");
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("memory of device 1, to which device 0 has not been given access"));
  EXPECT_EQ(outcome.output, "reached while enabled\n");
}

TEST_F(RuntimeDevices, CanBeHiddenAndReordered) {
  EXPECT_EQ(check("list", "3", "1.5GiB").output, "0000:01:00.0\n0000:02:00.0\n0000:03:00.0\n");
  workspace.setVariable("HIP_VISIBLE_DEVICES", "2,0,7,1");
  EXPECT_EQ(check("list", "3").output, "0000:03:00.0\n0000:01:00.0\n");
  workspace.setVariable("HIP_VISIBLE_DEVICES", "-1");
  EXPECT_THAT(check("list").errors, HasSubstr("every device is hidden"));
}

TEST_F(RuntimeDevices, RefuseBadCountsAndSizes) {
  for (const char* count : {"0", "17", "two"})
    EXPECT_EQ(check("list", count).status, 2) << count;
  for (const char* size : {"0", "-1G", "12Q", "G", "2T", "1GG", "nan"})
    EXPECT_EQ(check("list", "1", size).status, 2) << size;
}

} // namespace
} // namespace drywave
