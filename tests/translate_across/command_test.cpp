// Translation across families as a user meets it.
#include "harness/workspace.h"

#include <gmock/gmock.h>

namespace drywave {
namespace {

using harness::Outcome;
using testing::HasSubstr;

TEST(AcrossCommand, KeepsPrintfAndAssert) {
  const harness::Workspace workspace;
  workspace.write("kernel.hip", R"(
    #include <hip/hip_runtime.h>
    #include <cassert>
    extern "C" __global__ void speak(int limit) {
      if (threadIdx.x == 40)
        printf("%s %d of %d\n", "thread", int(threadIdx.x), int(warpSize));
      assert(threadIdx.x < limit);
    })");
  const Outcome compiled = workspace.drywave({"compile", "kernel.hip", "--arch", "gfx942", "-o", "old.hsaco"});
  ASSERT_EQ(compiled.status, 0) << compiled;
  const Outcome translated = workspace.drywave({"translate", "old.hsaco", "--to", "gfx1100", "-o", "new.hsaco"});
  ASSERT_EQ(translated.status, 0) << translated;
  const Outcome checked = workspace.drywave({"check", "--static", "new.hsaco"});
  EXPECT_EQ(checked.status, 0) << checked;

  const auto launch = [&](const char* limit) {
    return workspace.drywave(
        {"launch", "new.hsaco", "--arch", "gfx1100", "--grid", "1", "--block", "50", "--arg", limit});
  };
  const Outcome fine = launch("i32:50"), failing = launch("i32:49");
  EXPECT_EQ(fine.status, 0) << fine;
  EXPECT_EQ(fine.output, "thread 40 of 64\n");
  EXPECT_EQ(failing.status, 86) << failing;
  EXPECT_THAT(failing.output + failing.errors, HasSubstr("threadIdx.x < limit"));
}

TEST(AcrossCommand, WritesNothingWhenItRefuses) {
  const harness::Workspace workspace;
  const Outcome compiled = workspace.drywave(
      {"compile", harness::projectFile("tests/fixtures/matmul.gfx950.s"), "--arch", "gfx950", "-o", "old.hsaco"});
  ASSERT_EQ(compiled.status, 0) << compiled;
  const Outcome outcome =
      workspace.drywave({"translate", "old.hsaco", "--to", "gfx1201", "--shared", "70000", "-o", "new.hsaco"});
  EXPECT_EQ(outcome.status, 87) << outcome;
  EXPECT_THAT(outcome.errors, HasSubstr("70000 bytes of LDS"));
  EXPECT_FALSE(workspace.has("new.hsaco"));
}

} // namespace
} // namespace drywave
