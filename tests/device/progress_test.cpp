// Kernels whose waves or workgroups wait for one another, and kernels that never end.
#include "device/gpu.h"

#include <sys/wait.h>

#include <future>

namespace drywave::test {
namespace {

using Cause = device::Fault::Cause;

using Progress = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(, Progress, eachTarget);

/// A launch of `spin` that is under way on another thread.
class Spinning {
public:
  explicit Spinning(Gpu& gpu) : flags_(gpu.allocate<int>(2)) {
    const device::Launch launch = gpu.prepare("spin", {3}, {256}, flags_);
    result = std::async(std::launch::async, [&gpu, launch] { return gpu.faultOf(launch); });
    while (std::atomic_ref(flags_[0]) == 0 &&
           result.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout)
      continue;
  }

  int* flags() const { return flags_; }
  std::future<device::Fault> result;

private:
  int* flags_;
};

TEST_P(Progress, AWaveMayWaitForALaterOne) {
  Gpu gpu(GetParam());
  int* out = gpu.allocate<int>(1);
  gpu.launch("awaitLastWave", {2}, {256}, out);
  EXPECT_EQ(*out, 7);
}

TEST_P(Progress, ABarrierDoesNotWaitForWavesThatHaveEnded) {
  Gpu gpu(GetParam());
  int* out = gpu.allocate<int>(256);
  gpu.launch("leaveBeforeBarrier", {1}, {256}, out);
  EXPECT_EQ(std::count(out + 64, out + 256, 5), 192);
}

TEST_P(Progress, WorkgroupsMayWaitForLaterOnes) {
  struct Case {
    unsigned threads, blocks;
    int sleeps;
    bool cooperative;
  };
  for (const Case& each :
       {Case{1, 300, 1, false}, {1, 100, 0, false}, {1, 300, 1, true}, {3, 100, 1, false}, {3, 20, 0, true}}) {
    Gpu gpu(GetParam(), each.threads);
    const size_t count = size_t{each.blocks} * 128;
    int* seen = gpu.allocate<int>(count);
    device::Launch launch = gpu.prepare("meet", {each.blocks}, {128}, gpu.allocate<int>(1), seen, each.sleeps);
    launch.cooperative = each.cooperative;
    gpu.device.run(launch);
    EXPECT_EQ(std::count(seen, seen + count, each.blocks), count);
  }
}

TEST_P(Progress, WorkgroupsMayWaitForEarlierOnes) {
  // With many more threads than cores, the one that the others wait for is seldom running.
  for (const auto& [threads, sleeps] : {std::pair{1, 1}, {4, 1}, {2, 0}, {64, 0}, {64, 1}}) {
    Gpu gpu(GetParam(), threads);
    int* sums = gpu.allocate<int>(50'000);
    gpu.launch("chain", {50'000}, {1}, sums, sleeps);
    EXPECT_EQ(sums[49'999], 25'000 * 50'001);
  }
}

TEST_P(Progress, ASpinLockMayBeHeldByASleepingWave) {
  for (const unsigned threads : {1, 4}) {
    Gpu gpu(GetParam(), threads);
    int* total = gpu.allocate<int>(1);
    gpu.launch("countUnderLock", {100}, {256}, gpu.allocate<int>(1), total);
    EXPECT_EQ(*total, 400);
  }
}

TEST_P(Progress, ATimeoutSaysWhereTheKernelWas) {
  Gpu gpu(GetParam(), 1, 1);
  const device::Fault fault = gpu.faultOf(gpu.prepare("spin", {3}, {256}, gpu.allocate<int>(2)));
  EXPECT_EQ(fault.cause, Cause::Timeout);
  EXPECT_EQ(fault.kind, ErrorKind::KernelFault);
  EXPECT_EQ(fault.block, (Dim3{1, 0, 0}));
  EXPECT_EQ(fault.wave, 1);
  EXPECT_FALSE(fault.instruction.empty());
  ASSERT_NE(fault.userLine(), nullptr);
  EXPECT_NEAR(fault.userLine()->line, lineWith("the loop of spin"), 1);
}

TEST(Timeout, StopsALoopAroundABarrierAndAnEndlessGrid) {
  Gpu gpu("gfx942", 2, 0.05);
  EXPECT_EQ(gpu.faultOf(gpu.prepare("spinOnBarrier", {2}, {256}, gpu.allocate<int>(2))).cause, Cause::Timeout);
  EXPECT_EQ(gpu.faultOf(gpu.prepare("bounded", {1 << 20, 1 << 20}, {1}, gpu.allocate<int>(1))).cause, Cause::Timeout);
}

TEST(Interrupt, StopsOnlyTheLaunchesThatAreRunning) {
  Gpu gpu;
  EXPECT_FALSE(device::interruptLaunches());
  Spinning spinning(gpu);
  EXPECT_TRUE(device::interruptLaunches());
  EXPECT_EQ(spinning.result.get().cause, Cause::Interrupt);
  EXPECT_NO_THROW(gpu.launch("bump", {1}, {1}));
}

TEST(RunningKernel, LetsOtherLaunchesPassAndCanBeCancelled) {
  Gpu gpu;
  Spinning spinning(gpu);
  int* out = gpu.allocate<int>(64);
  gpu.launch("fill", {1}, {64}, out, 3);
  EXPECT_EQ(out[63], 3);
  gpu.device.cancelLaunches();
  EXPECT_EQ(gpu.device.statistics().launches, 2);
  EXPECT_EQ(spinning.result.get().cause, Cause::Interrupt);
}

TEST(RunningKernel, FaultsWhenItsMemoryIsFreed) {
  Gpu gpu;
  Spinning spinning(gpu);
  gpu.device.memory().free(spinning.flags());
  const device::Fault fault = spinning.result.get();
  EXPECT_TRUE(fault.access.value().nearest.value().freed) << fault.text();
}

TEST(RunningKernel, DoesNotKeepTheChildOfAForkFromLaunching) {
  Gpu gpu("gfx942", 2);
  int* out = gpu.allocate<int>(1 << 18);
  gpu.launch("fill", {1 << 10}, {256}, out, 1);
  Spinning spinning(gpu);
  const pid_t child = fork();
  if (child == 0) {
    gpu.device.cancelLaunches();
    gpu.launch("fill", {1 << 10}, {256}, out, device::interruptLaunches() ? 2 : 9);
    _exit(out[(1 << 18) - 1]);
  }
  int status = 0;
  waitpid(child, &status, 0);
  gpu.device.cancelLaunches();
  EXPECT_EQ(WEXITSTATUS(status), 9);
  EXPECT_EQ(out[0], 1);
}

} // namespace
} // namespace drywave::test
