// Every kernel of tests/fixtures, on both engines, against the same computation in double precision.
#include "harness/workspace.h"
#include "matrix/reference.h"
#include "support/test_device.h"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <cmath>

namespace drywave::test {
namespace {

struct Fixture {
  std::string file, target, kernel;
  uint32_t block = 0, shared = 0;
  std::array<uint32_t, 2> tile{};

  friend std::ostream& operator<<(std::ostream& stream, const Fixture& fixture) { return stream << fixture.file; }
};

std::vector<Fixture> readManifest() {
  const auto manifest = nlohmann::json::parse(readTextFile(harness::projectFile("tests/fixtures/manifest.json")));
  std::vector<Fixture> fixtures;
  for (const auto& [file, entry] : manifest.items())
    fixtures.push_back({file, entry["target"], entry["kernel"], entry["block"], entry["shared"], entry["tile"]});
  return fixtures;
}

/// The same random numbers as doubles and as a kernel reads them.
template <typename Stored>
struct Tensor {
  Tensor(const Format& format, size_t count, unsigned seed, double centre = 0, double spread = 1) {
    for (unsigned i = 0; i < count; ++i) {
      patterns.push_back(format.encode(centre + spread * (randomWord(i, seed) * 0x1p-31 - 1)));
      numbers.push_back(format.decode(patterns.back()));
    }
  }

  std::vector<Stored> patterns;
  std::vector<double> numbers;
};

class Fixtures : public testing::TestWithParam<std::tuple<Fixture, device::Engine>> {
protected:
  Fixtures()
      : fixture(std::get<0>(GetParam())),
        gpu({.target = target::TargetId::parse(fixture.target), .engine = std::get<1>(GetParam()), .threads = 1}) {
    gpu.compileFile("tests/fixtures/" + fixture.file);
  }

  template <typename... Arguments>
  void launch(uint32_t width, uint32_t height, const Arguments&... arguments) {
    const Dim3 grid{(width + fixture.tile[0] - 1) / fixture.tile[0], (height + fixture.tile[1] - 1) / fixture.tile[1]};
    device::Launch launch = gpu.prepare(fixture.kernel, grid, {fixture.block}, arguments...);
    launch.dynamicLdsBytes = fixture.shared;
    gpu.device.run(launch);
  }

  /// The last rounding may be off by `relative`, and all that happens before it by `absolute`.
  template <typename Stored>
  static void expectClose(const Format& format, const Stored* actual, const std::vector<double>& expected,
                          double relative, double absolute) {
    for (size_t i = 0; i < expected.size(); ++i)
      ASSERT_NEAR(format.decode(actual[i]), expected[i], std::abs(expected[i]) * relative + absolute) << "at " << i;
  }

  /// B is found by its strides, since some kernels take it transposed.
  static std::vector<double> product(const double* a, const double* b, size_t m, size_t n, size_t k, bool transposed) {
    std::vector<double> c;
    const size_t rowStride = transposed ? 1 : n, columnStride = transposed ? k : 1;
    for (size_t element = 0; element < m * n; ++element) {
      const double *row = a + element / n * k, *column = b + element % n * columnStride;
      double sum = 0;
      for (size_t i = 0; i < k; ++i)
        sum += row[i] * column[i * rowStride];
      c.push_back(sum);
    }
    return c;
  }

  // No size is a multiple of the tile.
  void checkMatmul() {
    constexpr int m = 144, n = 176, k = 208;
    const Format half("f16");
    const Tensor<uint16_t> a(half, m * k, 0), b(half, k * n, 1);
    auto* c = gpu.allocate<uint16_t>(m * n);
    launch(m, n, gpu.upload(a.patterns), gpu.upload(b.patterns), c, m, n, k, nullptr, nullptr);
    expectClose(half, c, product(a.numbers.data(), b.numbers.data(), m, n, k, false), 0x1p-11, 1e-4);
  }

  void checkGemm() {
    const bool tall = fixture.file.contains("16x32");
    const int m = tall ? 512 : 256, n = tall ? 256 : 512, k = 192;
    const Format brain("bf16");
    const Tensor<uint16_t> a(brain, m * k, 0), b(brain, n * k, 1);
    auto* c = gpu.allocate<uint16_t>(m * n);
    launch(m, n, gpu.upload(a.patterns), gpu.upload(b.patterns), c, m, n, k);
    expectClose(brain, c, product(a.numbers.data(), b.numbers.data(), m, n, k, true), 0x1p-8, 1e-4);
  }

  void checkAttention() {
    constexpr int heads = 2, length = 176, width = 64, size = length * width;
    constexpr float scale = 0.5;
    const Format half("f16");
    const Tensor<uint16_t> q(half, heads * size, 0), k(half, heads * size, 1), v(half, heads * size, 2);
    auto* out = gpu.allocate<uint16_t>(heads * size);
    launch(length, heads, gpu.upload(q.patterns), gpu.upload(k.patterns), gpu.upload(v.patterns), out, scale, length,
           nullptr, nullptr);

    for (int first = 0; first < heads * size; first += size) {
      std::vector<double> weights = product(&q.numbers[first], &k.numbers[first], length, length, width, true);
      std::vector<double> totals(length);
      for (size_t i = 0; i < weights.size(); ++i)
        totals[i / length] += weights[i] = std::exp(scale * weights[i]);
      for (size_t i = 0; i < weights.size(); ++i)
        weights[i] /= totals[i / length];
      // The kernel rounds its weights to halves.
      expectClose(half, out + first, product(weights.data(), &v.numbers[first], length, width, length, false), 0x1p-11,
                  0x1p-11);
    }
  }

  void checkScaledTile() {
    const size_t size = fixture.tile[0], depth = 128;
    Tensor<uint8_t> a(Format("fp8"), size * depth, 0), b(Format("fp4"), size * depth, 1, 0, 6);
    const Tensor<uint8_t> scalesOfA(Format("e8m0"), size * 4, 2, 2, 1.8),
        scalesOfB(Format("e8m0"), size * 4, 3, 2, 1.8);
    std::vector<uint8_t> pairs(size * depth / 2);
    for (size_t i = 0; i < size * depth; ++i) {
      pairs[i / 2] |= b.patterns[i] << i % 2 * 4;
      a.numbers[i] *= scalesOfA.numbers[i / 32];
      b.numbers[i] *= scalesOfB.numbers[i / 32];
    }
    auto* c = gpu.allocate<uint32_t>(size * size);
    launch(size, size, gpu.upload(a.patterns), gpu.upload(scalesOfA.patterns), gpu.upload(pairs),
           gpu.upload(scalesOfB.patterns), c, nullptr, nullptr);
    expectClose(Format("f32"), c, product(a.numbers.data(), b.numbers.data(), size, size, depth, true), 0, 1e-3);
  }

  Fixture fixture;
  TestDevice gpu;
};

TEST_P(Fixtures, MatchDoublePrecision) {
  if (fixture.kernel == "matmul")
    checkMatmul();
  else if (fixture.kernel == "gemm")
    checkGemm();
  else if (fixture.kernel == "attention")
    checkAttention();
  else
    checkScaledTile();
}

std::string nameOf(const testing::TestParamInfo<Fixtures::ParamType>& info) {
  std::string name = std::get<0>(info.param).file;
  std::replace(name.begin(), name.end(), '.', '_');
  name.pop_back();
  return name + (std::get<1>(info.param) == device::Engine::Jit ? "jit" : "interp");
}

INSTANTIATE_TEST_SUITE_P(Matrix, Fixtures,
                         testing::Combine(testing::ValuesIn(readManifest()),
                                          testing::Values(device::Engine::Interpreter, device::Engine::Jit)),
                         nameOf);

} // namespace
} // namespace drywave::test
