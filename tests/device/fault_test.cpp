#include "device/gpu.h"
#include "support/file.h"

#include <nlohmann/json.hpp>

namespace drywave::test {

unsigned lineWith(std::string_view text) {
  const std::string source = readTextFile(checkoutFile("tests/device/kernels.hip"));
  return 1 + std::ranges::count(source.substr(0, source.find(text)), '\n');
}

namespace {

using Cause = device::Fault::Cause;

using Faults = OnEachTarget;
INSTANTIATE_TEST_SUITE_P(, Faults, eachTarget);

testing::AssertionResult says(const device::Fault& fault, std::string_view words) {
  return testing::AssertionResult(fault.text().contains(words)) << fault.text();
}

TEST_P(Faults, AnOverrunNamesEverythingAboutIt) {
  Gpu gpu(GetParam());
  int* out = gpu.allocate<int>(1000);
  const device::Fault fault = gpu.faultOf(gpu.prepare("fill", {4}, {256}, out, 1));
  EXPECT_TRUE(says(fault, "kernel fill: write of 4 bytes at"));
  EXPECT_TRUE(says(fault, fmt::format("kernels.hip:{}:", lineWith("the store of fill"))));
  EXPECT_TRUE(says(fault, "global_store_"));
  EXPECT_TRUE(says(fault, "4000 bytes at"));
  EXPECT_TRUE(says(fault, "0 bytes past the end"));

  const auto json = nlohmann::json::parse(fault.json());
  EXPECT_EQ(json["cause"], "access");
  EXPECT_EQ(json["block"].dump(), "[3,0,0]");
  EXPECT_EQ(json["thread"].dump(), "[232,0,0]");
  EXPECT_EQ(json["source"]["line"], lineWith("the store of fill"));
  EXPECT_EQ(json["access"]["address"], fmt::format("{}", static_cast<void*>(out + 1000)));
  EXPECT_EQ(json["access"]["nearest"]["size"], 4000);
}

TEST_P(Faults, HostMemoryIsOutOfReachUntilItIsRegistered) {
  Gpu gpu(GetParam());
  std::vector<int> host(64);
  const device::Launch launch = gpu.prepare("fill", {1}, {64}, host.data(), 1);
  EXPECT_TRUE(says(gpu.faultOf(launch), "host memory"));
  EXPECT_EQ(host[0], 0);

  gpu.device.memory().registerRange(host.data(), 64 * sizeof(int));
  gpu.device.run(launch);
  EXPECT_EQ(host[63], 1);

  gpu.device.memory().unregisterRange(host.data());
  EXPECT_TRUE(says(gpu.faultOf(launch), "registered allocation"));
}

TEST_P(Faults, FreedMemoryIsNamedAsSuch) {
  Gpu gpu(GetParam());
  int* in = gpu.allocate<int>(64);
  const device::Launch launch = gpu.prepare("copy", {1}, {64}, gpu.allocate<int>(64), in);
  gpu.device.run(launch);
  gpu.device.memory().free(in);
  EXPECT_TRUE(says(gpu.faultOf(launch), "is in freed memory"));
}

TEST_P(Faults, TheSourceLineIsTheUsersAndNotAHeaders) {
  Gpu gpu(GetParam());
  const device::Fault fault = gpu.faultOf(gpu.prepare("addAt", {1}, {1}, static_cast<int*>(nullptr)));
  EXPECT_EQ(fault.userLine()->line, lineWith("the atomic of addAt")) << fault.text();
  EXPECT_TRUE(says(fault, "null pointer"));
  EXPECT_TRUE(says(gpu.faultOf(gpu.prepare("addAt", {1}, {1}, gpu.allocate<char>(8) + 1)), "misaligned"));
}

TEST_P(Faults, ConstantsAreReadOnly) {
  Gpu gpu(GetParam());
  EXPECT_TRUE(says(gpu.faultOf(gpu.prepare("overwriteConstant", {1}, {1}, 2)), "read-only"));
}

TEST_P(Faults, AJumpMustLandInCode) {
  Gpu gpu(GetParam());
  for (const void* target : {static_cast<void*>(nullptr), gpu.module->findGlobal("counter")->address})
    EXPECT_EQ(gpu.faultOf(gpu.prepare("call", {1}, {1}, target)).cause, Cause::Jump);
}

TEST_P(Faults, ATrapHasItsLine) {
  Gpu gpu(GetParam());
  const device::Fault fault = gpu.faultOf(gpu.prepare("trap", {1}, {1}));
  EXPECT_EQ(fault.cause, Cause::Instruction);
  EXPECT_EQ(fault.kind, ErrorKind::KernelFault);
  EXPECT_EQ(fault.userLine()->line, lineWith("// the trap"));
}

TEST(Fault, ForAStackOverflowSaysSo) {
  for (const char* target : {"gfx942", "gfx1100", "gfx90a"}) {
    Gpu gpu(target);
    EXPECT_TRUE(says(gpu.faultOf(gpu.prepare("recurse", {1}, {64}, gpu.allocate<int>(64), 100'000)), "overflowed"));
  }
}

TEST(Fault, IsThatOfTheLowestWorkgroupWhicheverCameFirst) {
  Gpu gpu("gfx942", 4);
  for (int attempt = 0; attempt < 5; ++attempt)
    EXPECT_EQ(gpu.faultOf(gpu.prepare("failFrom", {500}, {64}, static_cast<int*>(nullptr), 7U)).block.x, 7);
}

} // namespace
} // namespace drywave::test
