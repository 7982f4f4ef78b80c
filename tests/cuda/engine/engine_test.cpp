// The CUDA engine. These run twice: on the stand-in for NVIDIA's driver, and on a real card where there is one.
#include "support/file.h"
#include "support/installation.h"
#include "support/test_device.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <numeric>

namespace drywave::test {
namespace {

using device::Engine, device::Memory;
using testing::Each, testing::ElementsAre;

struct Gpu : TestDevice {
  explicit Gpu(std::string_view target, Engine engine = Engine::Cuda, double timeoutSeconds = 0)
      : TestDevice({.target = target::TargetId::parse(target),
                    .engine = engine,
                    .threads = 1,
                    .timeoutSeconds = timeoutSeconds}) {
    const MappedFile file(fmt::format("{}/kernels/cuda.{}.hsaco", installation::root(), target));
    module = std::make_shared<device::Module>(device, object::CodeObject(file.bytes(), file.owner()));
  }

  template <typename... Arguments>
  void run(std::string_view kernel, Dim3 grid, Dim3 block, const Arguments&... arguments) {
    EXPECT_EQ(launch(kernel, grid, block, arguments...).cudaLaunches, 1);
  }

  template <typename... Arguments>
  device::Fault faultOf(std::string_view kernel, Dim3 grid, Dim3 block, const Arguments&... arguments) {
    try {
      launch(kernel, grid, block, arguments...);
    } catch (const device::KernelFault& fault) {
      return fault.fault();
    }
    throw std::logic_error("the kernel ran to its end");
  }
};

template <typename T>
std::vector<T> download(const T* data, size_t count) {
  std::vector<T> values(count);
  Memory::copy(values.data(), data, count * sizeof(T));
  return values;
}

template <typename T>
std::vector<T> counting(size_t count) {
  std::vector<T> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

class CudaEngine : public testing::TestWithParam<const char*> {
protected:
  void SetUp() override {
    const std::optional<std::string> why = whyNoCuda();
    ASSERT_FALSE(why && std::getenv("DRYWAVE_CUDA_DRIVER") != nullptr) << *why;
    if (why)
      GTEST_SKIP() << *why;
  }
};
INSTANTIATE_TEST_SUITE_P(, CudaEngine, testing::Values("gfx942", "gfx1030"),
                         [](const auto& info) { return info.param; });

TEST_P(CudaEngine, KeepsMemoryOnTheCard) {
  Gpu gpu(GetParam());
  int *first = gpu.allocate<int>(200), *second = gpu.allocate<int>(200);
  gpu.run("fill", {2}, {100}, first, 7);
  Memory::fill(first + 1, 0x0102, 2, 4);
  Memory::fill(first + 2, 0, 1, 4);
  Memory::copy(first + 3, first + 1, 4);
  gpu.run("copy", {2}, {100}, second, first);
  EXPECT_THAT(download(second, 5), ElementsAre(7, 0x01020102, 0, 0x01020102, 7));
  EXPECT_EQ(access(reinterpret_cast<const char*>(second), F_OK) == 0 ? 0 : errno, EFAULT) << "the host still has it";

  Memory::bringHome(first);
  first[199] = 8;
  gpu.run("copy", {2}, {100}, second, first);
  EXPECT_THAT(download(second + 198, 2), ElementsAre(7, 8));
}

TEST_P(CudaEngine, SharesHostMemoryAndRelocatesVariables) {
  Gpu gpu(GetParam());
  auto* shared = static_cast<int*>(gpu.device.memory().allocate(256, {.kind = device::MemoryKind::Managed}));
  gpu.run("fill", {1}, {64}, shared, 3);
  EXPECT_EQ(shared[63], 3);
  gpu.run("bump", {1}, {1});
  EXPECT_THAT(download(static_cast<int*>(gpu.module->findGlobal("counter").value().address), 1), ElementsAre(42));
}

TEST_P(CudaEngine, RunsPartialWorkgroupsAndSamples) {
  auto visits = [](Engine engine, const std::vector<uint64_t>& sample) {
    Gpu gpu(GetParam(), engine);
    auto* out = gpu.allocate<unsigned>(20 * 7 * 2);
    device::Launch launch = gpu.prepare("visit", {20, 7, 2}, {16, 5, 1}, out, 20, 7, 16, 5, 1);
    launch.gridInWorkItems = true;
    launch.sample = sample;
    EXPECT_EQ(gpu.device.run(launch).workgroups, sample.empty() ? 8 : sample.size());
    return download(out, 20 * 7 * 2);
  };
  EXPECT_EQ(visits(Engine::Cuda, {}), visits(Engine::Interpreter, {}));
  EXPECT_EQ(visits(Engine::Cuda, {1, 6}), visits(Engine::Interpreter, {1, 6}));
}

TEST_P(CudaEngine, TakesAnyAlignment) {
  Gpu gpu(GetParam());
  const std::vector bytes = counting<uint8_t>(64 * 32 + 16);
  for (const unsigned skew : {0, 1, 2, 4, 8}) {
    auto* out = gpu.allocate<uint8_t>(bytes.size());
    gpu.run("copyAt", {1}, {64}, out, gpu.upload(bytes), skew);
    std::vector<uint8_t> expected(bytes.size());
    for (size_t thread = 0; thread < 64; ++thread)
      std::copy_n(&bytes[(63 - thread) * 32 + skew], 28, &expected[thread * 32 + skew]);
    EXPECT_EQ(download(out, bytes.size()), expected) << skew;
  }
}

TEST_P(CudaEngine, FindsMemoryThatItGuessedWrongOrNotAtAll) {
  Gpu gpu(GetParam());
  int *out = gpu.allocate<int>(64), *base = gpu.allocate<int>(1), *in = gpu.upload(counting<int>(64));
  gpu.run("copyIndirectly", {1}, {64}, gpu.upload(std::vector{out}), base, in - base);
  EXPECT_EQ(download(out, 64), counting<int>(64));
}

TEST_P(CudaEngine, CallsRecursivelyOnAStack) {
  Gpu gpu(GetParam());
  int* out = gpu.allocate<int>(3);
  gpu.run("recurse", {1}, {3}, out, 10);
  EXPECT_THAT(download(out, 3), ElementsAre(55, 66, 78));
}

TEST_P(CudaEngine, LetsWavesWaitForOneAnother) {
  Gpu gpu(GetParam());
  int *out = gpu.allocate<int>(256), *sums = gpu.allocate<int>(100);
  gpu.run("awaitLastWave", {1}, {256}, out);
  EXPECT_THAT(download(out, 1), ElementsAre(7));
  gpu.run("leaveBeforeBarrier", {1}, {256}, out);
  EXPECT_THAT(download(out + 64, 192), Each(5));
  gpu.run("chain", {100}, {1}, sums, 1);
  EXPECT_THAT(download(sums + 99, 1), ElementsAre(5050));
}

TEST_P(CudaEngine, KeepsDenormalsInAtomicsAndReadsZeroPastLds) {
  Gpu gpu(GetParam());
  auto* sum = gpu.allocate<float>(1);
  gpu.run("addFloats", {3}, {1}, sum, 0x1p-140F);
  EXPECT_THAT(download(sum, 1), ElementsAre(0x3p-140F));
  int* out = gpu.allocate<int>(2);
  gpu.run("readLds", {1}, {2}, out, -1);
  EXPECT_THAT(download(out, 2), ElementsAre(0, 9));
}

TEST_P(CudaEngine, StoresTheLowBitsOfAFloatAndNotItsValue) {
  Gpu gpu(GetParam());
  auto* words = gpu.allocate<uint32_t>(3);
  gpu.run("storeLowBits", {1}, {1}, words, words + 1, words + 2, 0xabcdef);
  // As a float that number is 0x4b2bcdef, and as a double 0x416579bde0000000.
  EXPECT_THAT(download(words, 3), ElementsAre(0xef, 0xcdef, 0xe000'0000));
}

TEST_P(CudaEngine, ReportsFaultsAsTheCpuDoesAndGoesOn) {
  auto faults = [](Engine engine) {
    Gpu gpu(GetParam(), engine);
    int* out = gpu.allocate<int>(100);
    std::vector<std::string> texts;
    for (const device::Fault& fault :
         {gpu.faultOf("fill", {1}, {128}, out, 1), gpu.faultOf("copy", {1}, {1}, out, nullptr),
          gpu.faultOf("addAt", {1}, {1}, reinterpret_cast<char*>(out) + 2),
          gpu.faultOf("overwriteConstant", {1}, {1}, 1), gpu.faultOf("trap", {1}, {1}),
          gpu.faultOf("recurse", {1}, {1}, out, 100'000)})
      texts.push_back(fmt::format("{} at {:#x} in thread {}: {}", fault.instruction, fault.address,
                                  fault.thread.value_or(Dim3()).x, fault.summary.substr(fault.summary.rfind(' '))));
    gpu.launch("fill", {1}, {100}, out, 2);
    EXPECT_THAT(download(out, 100), Each(2));
    return texts;
  };
  EXPECT_EQ(faults(Engine::Cuda), faults(Engine::Interpreter));
}

TEST_P(CudaEngine, StopsALoopAtTheTimeout) {
  Gpu gpu(GetParam(), Engine::Cuda, 0.2);
  const device::Fault fault = gpu.faultOf("spin", {3}, {256}, gpu.allocate<int>(2));
  EXPECT_EQ(fault.cause, device::Fault::Cause::Timeout);
  EXPECT_EQ(fault.block, (Dim3{1, 0, 0}));
  EXPECT_EQ(fault.wave, 1);
}

TEST_P(CudaEngine, LeavesHostCallsToTheCpuAndSaysSoOnce) {
  Gpu gpu(GetParam());
  int* out = gpu.allocate<int>(64);
  gpu.run("fill", {1}, {64}, out, 1);
  testing::internal::CaptureStderr();
  for (int repeat = 0; repeat < 2; ++repeat)
    EXPECT_EQ(gpu.launch("fillAndPrint", {1}, {64}, out).cudaLaunches, 0);
  EXPECT_EQ(
      testing::internal::GetCapturedStderr(),
      "drywave: kernel fillAndPrint runs on the CPU, because it calls the host, as printf, assert and malloc do\n");
  gpu.run("copy", {1}, {32}, out + 32, out);
  EXPECT_THAT(download(out, 64), Each(3));
}

} // namespace
} // namespace drywave::test
