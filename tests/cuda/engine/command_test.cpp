// `--engine cuda` in each command, on the stand-in for NVIDIA's driver.
#include "harness/workspace.h"
#include "support/installation.h"

#include <gmock/gmock.h>

namespace drywave {
namespace {

using harness::Outcome, harness::projectFile;
using testing::HasSubstr;

class CudaCommand : public testing::Test, public harness::Workspace {
protected:
  CudaCommand() { setVariable("DRYWAVE_CUDA_DRIVER", installation::root() + "/tests/libcuda_stand_in.so"); }
};

TEST_F(CudaCommand, RunsAProgramAndLeavesTheChoiceOfCardToTheDriver) {
  setVariable("CUDA_VISIBLE_DEVICES", "3");
  const Outcome outcome =
      drywave({"run", "--engine", "cuda", "--report", "report.json", projectFile("examples/vector_add.hip")});
  EXPECT_EQ(outcome.output, "vector add: correct\n") << outcome;
  EXPECT_THAT(read("report.json"), HasSubstr(R"("cudaLaunches": 1,)"));
}

TEST_F(CudaCommand, SaysThatARunHasNoDriver) {
  setVariable("DRYWAVE_CUDA_DRIVER", "absent.so");
  const Outcome outcome = drywave({"run", "--engine", "cuda", "--", "true"});
  EXPECT_EQ(outcome.status, 87);
  EXPECT_THAT(outcome.errors, HasSubstr("needs an NVIDIA GPU and its driver"));
}

TEST_F(CudaCommand, LaunchesAndFindsTheCodeInTheCache) {
  const std::vector<std::string> command{"launch",
                                         projectFile("examples/squares.s"),
                                         "--engine",
                                         "cuda",
                                         "--json",
                                         "--grid",
                                         "1",
                                         "--block",
                                         "64",
                                         "--arg",
                                         "out:squares.bin:256"};
  ASSERT_EQ(drywave(command).status, 0);
  EXPECT_EQ(read("squares.bin").substr(0, 12), std::string("\0\0\0\0\1\0\0\0\4\0\0\0", 12));
  EXPECT_THAT(drywave(command).output, testing::ContainsRegex(R"("regionsFromCache": ?1)"));
}

TEST_F(CudaCommand, VerifiesAndRecordsTheEngine) {
  write("twice.cl", "kernel void twice(global uchar* out, global uchar* in) { *out = *in * 2; }");
  write("in.bin", "!");
  write("right.bin", "B");
  write("drywave.toml", R"(
    [build]
    sources = ["twice.cl"]
    targets = ["gfx1100"]
    [[case]]
    name = "one"
    kernel = "twice"
    grid = [1]
    block = [1]
    args = [{ out = "result", bytes = 1 }, { in = "in.bin" }]
    expect.result = { file = "right.bin" })");
  ASSERT_EQ(drywave({"build", "-o", "out"}).status, 0);
  const Outcome outcome = drywave({"verify", "out", "--engine", "cuda", "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.output, HasSubstr(R"("engine": "cuda")"));
  EXPECT_THAT(outcome.errors, Not(HasSubstr("runs on the CPU")));
}

} // namespace
} // namespace drywave
