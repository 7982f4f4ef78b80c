#include "harness/workspace.h"

#include <gmock/gmock.h>

namespace drywave {
namespace {

using harness::Outcome, testing::HasSubstr, testing::Not;

constexpr std::string_view program = R"(#include <hip/hip_runtime.h>
#include <sys/wait.h>
#include <unistd.h>
__global__ void used(int* out) {
  out[threadIdx.x] = 1; // <script>
}
__global__ void unused(int* out) {
  *out = 2;
}
int main() {
  int* out;
  (void)hipMalloc(&out, 256);
  used<<<1, 10>>>(out);
  (void)hipDeviceSynchronize();
  const bool isChild = fork() == 0;
  if (isChild)
    used<<<1, 3>>>(out);
  (void)hipDeviceSynchronize();
  wait(nullptr);
  return isChild ? 0 : 5;
}
)";

TEST(ProfileCommand, SumsProcessesAndWritesEveryReport) {
  const harness::Workspace workspace;
  workspace.write("program.hip", program);
  const Outcome outcome = workspace.drywave({"profile", "-o", "out", "program.hip"});
  EXPECT_EQ(outcome.status, 5) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("used(int*) on gfx942: 2 launches, 2 waves"));
  EXPECT_THAT(workspace.read("out/coverage.info"), AllOf(HasSubstr("DA:5,13\n"), HasSubstr("DA:8,0\n")));
  EXPECT_THAT(workspace.read("out/profile.json"), HasSubstr("\"version\": 1"));
  EXPECT_THAT(workspace.read("out/profile.html"), AllOf(HasSubstr("&#60;script&#62;"), Not(HasSubstr("<script"))));
}

TEST(ProfileCommand, FailsWhenNothingRan) {
  const Outcome outcome = harness::Workspace().drywave({"profile", "--", "true"});
  EXPECT_EQ(outcome.status, 87) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("no kernel was launched"));
}

TEST(ProfileCommand, ServesASingleLaunch) {
  const harness::Workspace workspace;
  const Outcome outcome = workspace.drywave({"launch", harness::projectFile("examples/squares.s"), "--grid", "2",
                                             "--block", "64", "--arg", "out:squares.bin:512", "--profile", "out"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("1 launch, 2 waves"));
  EXPECT_THAT(workspace.read("out/profile.html"), HasSubstr("s_endpgm"));
}

} // namespace
} // namespace drywave
