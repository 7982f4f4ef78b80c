#include "device/gpu.h"

#include <xmmintrin.h>

#include <numeric>

namespace drywave::test {
namespace {

using Reason = device::InvalidLaunch::Reason;

using Launching = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(, Launching, eachTarget);

std::optional<Reason> refusalOf(Gpu& gpu, const device::Launch& launch) try {
  gpu.device.validate(launch);
  return std::nullopt;
} catch (const device::InvalidLaunch& error) {
  return error.reason();
}

TEST(Launch, RunsOnlyTheWorkgroupsOfItsSample) {
  Gpu gpu;
  auto* visits = gpu.allocate<unsigned>(6);
  device::Launch launch = gpu.prepare("visit", {3, 2}, {1}, visits, 3U, 2U, 1U, 1U, 1U);
  launch.sample = {1, 3, 5};
  EXPECT_EQ(gpu.device.run(launch).workgroups, 3U);
  EXPECT_EQ(contents(visits, 6), (std::vector<unsigned>{0, 10101, 0, 10101, 0, 10101}));
  launch.sample = {6};
  EXPECT_EQ(refusalOf(gpu, launch), Reason::Grid);
}

TEST(Launch, IsRefusedWhereHardwareWouldRefuseIt) {
  Gpu gpu;
  int* out = nullptr;
  const auto fill = [&](Dim3 grid, Dim3 block) { return refusalOf(gpu, gpu.prepare("fill", grid, block, out, 0)); };
  EXPECT_EQ(fill({1}, {1024}), std::nullopt);
  EXPECT_EQ(fill({1}, {1025}), Reason::Block);
  EXPECT_EQ(fill({1}, {32, 32, 2}), Reason::Block);
  EXPECT_EQ(fill({1}, {1U << 31, 1U << 31, 4}), Reason::Block);
  EXPECT_EQ(fill({1}, {0}), Reason::Block);
  EXPECT_EQ(fill({1, 0}, {1}), Reason::Grid);
  EXPECT_EQ(fill({(1 << 22) - 1}, {1024}), std::nullopt);
  EXPECT_EQ(fill({1 << 22}, {1024}), Reason::Grid);
  EXPECT_EQ(fill({1U << 31}, {1}), Reason::Grid);
  EXPECT_EQ(fill({1 << 30, 1 << 30, 1 << 30}, {1}), Reason::Grid);
  EXPECT_EQ(refusalOf(gpu, gpu.prepare("bounded", {1}, {65}, out)), Reason::LaunchBounds);

  device::Launch launch = gpu.prepare("reverse", {1}, {64}, out);
  launch.dynamicLdsBytes = 65536;
  EXPECT_EQ(refusalOf(gpu, launch), std::nullopt);
  ++launch.dynamicLdsBytes;
  EXPECT_EQ(refusalOf(gpu, launch), Reason::Lds);

  launch = gpu.prepare("recurse", {1}, {64}, out, 1);
  launch.stackBytes = UINT32_MAX;
  EXPECT_EQ(refusalOf(gpu, launch), Reason::Scratch);
}

TEST(Module, ForAnotherTargetIsRefused) {
  Gpu gpu("gfx942");
  device::Device other({.target = target::TargetId::parse("gfx90a")});
  EXPECT_THROW(device::Module(other, object::CodeObject(gpu.module->code().bytes(), nullptr)), Error);
  EXPECT_THROW(other.run(gpu.prepare("bump", {1}, {1})), device::InvalidLaunch);
}

TEST_P(Launching, LoadsAndRelocatesVariablesOnFirstUse) {
  Gpu gpu(GetParam());
  EXPECT_TRUE(gpu.device.memory().allocations().empty());
  gpu.launch("bump", {1}, {1});
  const std::optional<device::Global> counter = gpu.module->findGlobal("counter");
  ASSERT_TRUE(counter);
  EXPECT_EQ(counter->size, 4);
  EXPECT_EQ(*static_cast<int*>(counter->address), 42);
  EXPECT_FALSE(gpu.module->findGlobal("bump"));
}

TEST_P(Launching, GivesPartialBlocksAtTheEdgesOfAGridOfWorkItems) {
  Gpu gpu(GetParam());
  gpu.compileFile("tests/device/kernels.hip", {"-fno-offload-uniform-block"});
  constexpr Dim3 items{23, 7, 5}, block{10, 4, 3};
  auto* out = gpu.allocate<unsigned>(items.volume());
  device::Launch launch = gpu.prepare("visit", items, block, out, items.x, items.y, block.x, block.y, block.z);
  launch.gridInWorkItems = true;
  EXPECT_EQ(gpu.device.run(launch).workgroups, 3 * 2 * 2);

  std::vector<unsigned> expected;
  for (unsigned z = 0; z < items.z; ++z)
    for (unsigned y = 0; y < items.y; ++y)
      for (unsigned x = 0; x < items.x; ++x)
        expected.push_back((x < 20 ? 10 : 3) * 10000 + (y < 4 ? 4 : 3) * 100 + (z < 3 ? 3 : 2));
  EXPECT_EQ(contents(out, items.volume()), expected);
}

TEST_P(Launching, RunsEveryWorkgroupOnceOnManyThreads) {
  Gpu gpu(GetParam(), 4);
  constexpr Dim3 grid{37, 19, 11}, block{5, 3, 5};
  const size_t count = grid.volume() * block.volume();
  auto* out = gpu.allocate<unsigned>(count);
  const device::Statistics statistics =
      gpu.launch("visit", grid, block, out, grid.x * block.x, grid.y * block.y, block.x, block.y, block.z);
  EXPECT_EQ(statistics.workgroups, grid.volume());
  EXPECT_EQ(std::count(out, out + count, 50305), count);
}

TEST_P(Launching, DescribesItselfInThePacketAndTheHiddenArguments) {
  Gpu gpu(GetParam());
  auto* out = gpu.allocate<unsigned>(11);
  device::Launch launch = gpu.prepare("describe", {2, 3, 4}, {5, 6, 7}, out);
  launch.dynamicLdsBytes = 100;
  gpu.device.run(launch);
  EXPECT_EQ(out[0] & 0xffff'00ff, 3 << 16 | 2);
  EXPECT_EQ(contents(out + 1, 10), (std::vector<unsigned>{6 << 16 | 5, 7, 10, 18, 28, 0, 100, 2, 3, 4}));
}

TEST_P(Launching, SharesDynamicLdsAcrossABarrier) {
  Gpu gpu(GetParam(), 2);
  std::vector<int> values(50 * 300);
  std::iota(values.begin(), values.end(), 0);
  int* data = gpu.upload(values);
  device::Launch launch = gpu.prepare("reverse", {50}, {300}, data);
  launch.dynamicLdsBytes = 300 * sizeof(int);
  gpu.device.run(launch);
  for (auto block = values.begin(); block != values.end(); block += 300)
    std::reverse(block, block + 300);
  EXPECT_EQ(contents(data, values.size()), values);
}

TEST(Launch, FollowsCallsOnAStackOfUnknownSize) {
  for (const char* target : {"gfx942", "gfx1100", "gfx90a", "gfx1030"}) {
    Gpu gpu(target);
    int* out = gpu.allocate<int>(300);
    gpu.launch("recurse", {3}, {100}, out, 20);
    for (int thread = 0; thread < 300; ++thread) {
      const int depth = 20 + thread % 100 % 3;
      ASSERT_EQ(out[thread], depth * (depth + 1) / 2) << target << ", thread " << thread;
    }
  }
}

TEST_P(Launching, IgnoresTheProgramsFloatEnvironmentAndKeepsIt) {
  Gpu gpu(GetParam());
  float* data = gpu.upload(std::vector{0x1p-126F, 2.0F, 0.0F, 0x1p-30F});
  const unsigned usual = _mm_getcsr(), odd = usual | _MM_ROUND_UP | _MM_FLUSH_ZERO_ON;
  _mm_setcsr(odd);
  gpu.launch("halve", {1}, {2}, data);
  const unsigned afterwards = _mm_getcsr();
  _mm_setcsr(usual);
  EXPECT_EQ(afterwards & ~_MM_EXCEPT_MASK, odd & ~_MM_EXCEPT_MASK);
  EXPECT_EQ(contents(data, 2), (std::vector{0x1p-127F, 1.0F}));
}

TEST(Launch, AsksTheServicesForTheirHiddenArguments) {
  struct Services : device::RuntimeServices {
    uint64_t hiddenArgument(std::string_view kind) override { return kind == "hidden_hostcall_buffer" ? 0x5000 : 0; }
    void receive(uint32_t /*message*/, uint32_t /*payload*/) override {}
  };
  Gpu gpu;
  device::Launch launch = gpu.prepare("print", {1}, {1});
  launch.services = std::make_shared<Services>();
  EXPECT_EQ(gpu.faultOf(launch).access.value().address & ~0xffU, 0x5000);
}

} // namespace
} // namespace drywave::test
