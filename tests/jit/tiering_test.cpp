#include "engine/jit/generator.h"
#include "engine/jit/linker.h"
#include "support/test_device.h"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <numeric>

namespace drywave::test {
namespace {

using device::Engine;

/// Passes values round a block through LDS.
constexpr std::string_view source = R"(
  __kernel void stir(__global uint* states, uint steps) {
    __local uint ring[128];
    const uint self = get_local_id(0);
    uint state = states[get_global_id(0)], sum = 0;
    for (uint step = 0; step < steps; ++step) {
      ring[self] = state;
      barrier(CLK_LOCAL_MEM_FENCE);
      state = ring[(self + 1) % 128] * 1664525 + step;
      sum += state;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    states[get_global_id(0)] = sum;
  }
)";

std::vector<uint32_t> stirOnHost(std::vector<uint32_t> states, uint32_t steps) {
  std::vector<uint32_t> sums(states.size());
  uint32_t *state = states.data(), *sum = sums.data();
  for (uint32_t step = 0; step < steps; ++step) {
    const uint32_t first = state[0];
    for (unsigned self = 0; self < 128; ++self)
      sum[self] += state[self] = (self == 127 ? first : state[self + 1]) * 1664525 + step;
  }
  return sums;
}

/// Each test has a target of its own, because a process keeps what it has linked.
class Stirring : public TestDevice {
public:
  Stirring(std::string_view target, Engine engine)
      : TestDevice(device::Options{.target = target::TargetId::parse(target), .engine = engine, .threads = 1}) {
    compile("stir.cl", source);
  }

  device::Statistics stirAndCheck(uint32_t steps) {
    std::vector<uint32_t> states(128);
    std::iota(states.begin(), states.end(), 1);
    uint32_t* data = upload(states);
    const device::Statistics statistics = launch("stir", {1}, {128}, data, steps);
    EXPECT_EQ(std::vector(data, data + 128), stirOnHost(states, steps));
    return statistics;
  }
};

/// Keeps the runtime from finding code on disk.
struct CacheOff {
  CacheOff() { setenv("DRYWAVE_JIT_CACHE_MIB", "0", 1); }
  ~CacheOff() { unsetenv("DRYWAVE_JIT_CACHE_MIB"); }
};

TEST(Tiering, AShortRunIsOnlyInterpreted) {
  Stirring gpu("gfx942", Engine::Auto);
  const device::Statistics statistics = gpu.stirAndCheck(10);
  EXPECT_EQ(statistics.regionsCompiled, 0);
  EXPECT_EQ(statistics.compiledRuns, 0);
  EXPECT_EQ(statistics.regionsLifted, 1);
}

TEST(Tiering, TheInterpreterAloneNeverCompiles) {
  EXPECT_EQ(Stirring("gfx942", Engine::Interpreter).stirAndCheck(50'000).compiledRuns, 0);
}

TEST(Tiering, TheJitAloneNeverInterprets) {
  const device::Statistics statistics = Stirring("gfx1201", Engine::Jit).stirAndCheck(10);
  EXPECT_EQ(statistics.interpretedRuns, 0);
  EXPECT_EQ(statistics.regionsCompiled, 1);
}

TEST(Tiering, WavesMoveToCachedCodeInMidKernel) {
  Stirring("gfx1100", Engine::Jit).stirAndCheck(1);
  const device::Statistics statistics = Stirring("gfx1100", Engine::Auto).stirAndCheck(10'000);
  EXPECT_EQ(statistics.regionsFromCache, 1);
  EXPECT_GT(statistics.interpretedRuns, statistics.waves);
  EXPECT_GT(statistics.compiledRuns, statistics.waves);
}

TEST(Tiering, HotCodeIsCompiledInTheBackground) {
  const CacheOff off;
  Stirring gpu("gfx950", Engine::Auto);
  for (int launches = 0; launches < 2000 && gpu.device.statistics().compiledRuns == 0; ++launches)
    gpu.stirAndCheck(20'000);
  EXPECT_EQ(gpu.device.statistics().regionsCompiled, 1);
  EXPECT_EQ(gpu.device.statistics().regionsFromCache, 0);
}

TEST(Generator, IsNoChildOfTheProgram) {
  Stirring gpu("gfx1030", Engine::Jit);
  const CacheOff off;
  static std::atomic<int> signals;
  const auto previous = std::signal(SIGCHLD, [](int) { ++signals; });
  const device::Statistics statistics = gpu.stirAndCheck(1);
  std::signal(SIGCHLD, previous);
  EXPECT_EQ(statistics.regionsCompiled - statistics.regionsFromCache, 1);
  EXPECT_EQ(signals, 0);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG | __WALL), -1);
}

bool generatorRunsFor(pid_t parent) {
  const std::string commandLine = fmt::format("drywave-jit{}{}{}", '\0', parent, '\0');
  return std::ranges::any_of(std::filesystem::directory_iterator("/proc"), [&](const auto& process) {
    std::string text;
    std::getline(std::ifstream(process.path() / "cmdline"), text);
    return text.ends_with(commandLine);
  });
}

TEST(Generator, HoldsNoPipeOfTheProgramAndEndsWithIt) {
  Stirring gpu("gfx908", Engine::Jit);
  const CacheOff off;
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    gpu.stirAndCheck(1);
    close(ends[1]);
    close(STDOUT_FILENO);
    pause();
  }
  close(ends[1]);
  char byte = 0;
  EXPECT_EQ(read(ends[0], &byte, 1), 0);
  close(ends[0]);
  EXPECT_TRUE(generatorRunsFor(child));

  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  for (int tries = 0; tries < 6000 && generatorRunsFor(child); ++tries)
    usleep(10'000);
  EXPECT_FALSE(generatorRunsFor(child));
}

TEST(Generator, ReportsAFailureAndGoesOn) {
  const CacheOff off;
  EXPECT_THROW(engine::jit::generate(engine::jit::makeRequest({1, 2, 3})).get(), Error);
  EXPECT_EQ(Stirring("gfx90a", Engine::Jit).stirAndCheck(1).regionsCompiled, 1);
}

TEST(Linker, RefusesWhatIsNoObject) {
  EXPECT_THROW(engine::jit::link("nonsense", Bytes(100, 1)), Error);
  EXPECT_EQ(engine::jit::findLinked("nonsense"), nullptr);
}

} // namespace
} // namespace drywave::test
