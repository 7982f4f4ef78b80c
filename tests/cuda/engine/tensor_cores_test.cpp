// Every shape of mma.sync that the CUDA engine uses, against the interpreter.
#include "support/file.h"
#include "support/installation.h"
#include "support/test_device.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace drywave::test {
namespace {

using device::Engine;

/// The bits of each array in products.cl that are random, and those that are set.
struct Masks {
  uint32_t random, set;
};
using Shape = std::array<Masks, 5>;

/// Numbers from 2 to 8 with three significant bits, whose sums are exact in any order.
constexpr Shape simple{{{0x8700'8700, 0x4000'4000},
                        {0x80e0'80e0, 0x4000'4000},
                        {0x8787'8787, 0x4040'4040},
                        {~0U, 0},
                        {0x80e0'0000, 0x4000'0000}}};
/// Numbers of a few octaves, with every bit of their fractions.
constexpr Shape rough{{{0x8fff'8fff, 0x4000'4000},
                       {0x83ff'83ff, 0x4000'4000},
                       {0x9f9f'9f9f, 0x4040'4040},
                       {~0U, 0},
                       {0x83ff'ffff, 0x4000'0000}}};

constexpr Shape withoutSigns(Shape shape) {
  constexpr std::array<uint32_t, 5> signs{0x8000'8000, 0x8000'8000, 0x8080'8080, 0, 0x8000'0000};
  for (size_t array = 0; array < shape.size(); ++array)
    shape[array].random &= ~signs[array];
  return shape;
}

struct Results {
  std::array<float, 4096> floats;
  std::array<int32_t, 512> integers;
};

Results multiply(std::string_view target, Engine engine, const Shape& shape) {
  TestDevice gpu({.target = target::TargetId::parse(target), .engine = engine, .threads = 1});
  const MappedFile file(fmt::format("{}/kernels/products.{}.hsaco", installation::root(), target));
  gpu.module = std::make_shared<device::Module>(gpu.device, object::CodeObject(file.bytes(), file.owner()));

  std::vector<uint32_t> inputs(1024 * shape.size());
  std::mt19937 random(1);
  for (size_t index = 0; index < inputs.size(); ++index)
    inputs[index] = (random() & shape[index / 1024].random) | shape[index / 1024].set;
  auto* onDevice = gpu.allocate<Results>(1);
  const Dim3 wave{gpu.module->code().kernels().front().descriptor.waveSize};
  EXPECT_EQ(gpu.launch("products", {1}, wave, gpu.upload(inputs), &onDevice->floats, &onDevice->integers).cudaLaunches,
            engine == Engine::Cuda ? 1U : 0U);
  Results results;
  device::Memory::copy(&results, onDevice, sizeof results);
  return results;
}

class TensorCores : public testing::TestWithParam<const char*> {
protected:
  void SetUp() override {
    if (const std::optional<std::string> why = whyNoCuda())
      GTEST_SKIP() << *why;
  }
};

TEST_P(TensorCores, GiveExactSumsExactlyAndOthersWithinTheDocumentedBound) {
  const Results exact = multiply(GetParam(), Engine::Interpreter, simple);
  const Results exactOnGpu = multiply(GetParam(), Engine::Cuda, simple);
  EXPECT_NE(exact.floats[0], 0);
  EXPECT_EQ(exactOnGpu.floats, exact.floats);
  EXPECT_EQ(exactOnGpu.integers, exact.integers);

  constexpr int leastDepth = 4; // Its bound is the tightest.
  const Results expected = multiply(GetParam(), Engine::Interpreter, rough);
  const Results actual = multiply(GetParam(), Engine::Cuda, rough);
  const Results magnitudes = multiply(GetParam(), Engine::Interpreter, withoutSigns(rough));
  for (size_t index = 0; index < expected.floats.size(); ++index)
    ASSERT_NEAR(actual.floats[index], expected.floats[index], (leastDepth + 1) * 0x1p-22 * magnitudes.floats[index])
        << "at " << index;
}

INSTANTIATE_TEST_SUITE_P(Cuda, TensorCores, testing::Values("gfx942", "gfx1100", "gfx1201"),
                         [](const auto& info) { return std::string(info.param); });

} // namespace
} // namespace drywave::test
