// Triton's half-precision kernels, against the single-precision matrix product of OpenBLAS.
#include "bench/contestant.h"
#include "bench/data.h"
#include "bench/fixtures.h"
#include "bench/sections.h"
#include "bench/shared_library.h"

#include <numeric>

namespace drywave::bench {
namespace {

using Half = _Float16;

constexpr uint32_t m = 1024, n = 4096, k = 4096;
constexpr double gemmOperations = 2.0 * m * n * k;
constexpr uint32_t heads = 16, length = 1024, width = 64;
constexpr double attentionOperations = 4.0 * heads * length * length * width;

/// With -1, 0 and 1 the sums stay far below 2048, up to which halves hold every whole number.
template <typename T>
std::vector<T> gemmInput(size_t count, uint64_t seed) {
  return randomValues<T>(count, seed, -1, 1);
}

Workload product(const Fixture& fixture) { return gemm(fixture, m, n, k); }

/// One row of the result, from one query and its head's keys and values.
void attend(const float* query, const float* keys, const float* values, float scale, float* result) {
  float total = 0;
  for (uint32_t row = 0; row < length; ++row) {
    const float weight = std::exp(scale * std::transform_reduce(query, query + width, keys + row * width, 0.0F));
    total += weight;
    for (uint32_t i = 0; i < width; ++i)
      result[i] += weight * values[row * width + i];
  }
  std::transform(result, result + width, result, [=](float sum) { return sum / total; });
}

Workload attention(const Fixture& fixture) {
  constexpr size_t perHead = length * width, count = heads * perHead;
  constexpr float scale = 0.125F;
  const auto random = [](uint64_t seed) { return randomValues<float>(count, seed, -160, 160, 1.0 / 64); };
  const auto halves = [](const std::vector<float>& from) { return input(std::vector<Half>(from.begin(), from.end())); };
  const auto queries = random(1), keys = random(2), values = random(3);

  std::vector<float> expected(count);
  for (size_t row = 0; row < count; row += width)
    attend(&queries[row], &keys[row - row % perHead], &values[row - row % perHead], scale, &expected[row]);
  return {fixture.source,
          {length / fixture.tile.x, heads},
          fixture.block,
          {halves(queries), halves(keys), halves(values), output<Half>(count), value(scale), value(length)},
          isNear<Half>(expected, 2e-3F, 2e-3F),
          fixture.ldsBytes};
}

class OpenBlas : public Contestant {
public:
  explicit OpenBlas(unsigned threads) { find<void(int)>("openblas_set_num_threads")(static_cast<int>(threads)); }

  std::string name() const override { return find<char*()>("openblas_get_config")(); }
  void resetOutput() override { std::ranges::fill(c_, 0); }
  void run() override {
    using Sgemm = void(int, int, int, int, int, int, float, const float*, int, const float*, int, float, float*, int);
    constexpr int rowMajor = 101, plain = 111;
    find<Sgemm>("cblas_sgemm")(rowMajor, plain, plain, m, n, k, 1, a_.data(), k, b_.data(), n, 0, c_.data(), n);
  }
  bool isCorrect() override { return isProduct<float>(a_, b_, k)(c_.data()); }

private:
  template <typename Function>
  Function* find(const char* symbol) const {
    return library_.find(symbol);
  }

  SharedLibrary library_{"libopenblas.so.0", "Install libopenblas0, or pass --alone"};
  std::vector<float> a_ = gemmInput<float>(m * k, 1), b_ = gemmInput<float>(k * n, 2), c_ = std::vector<float>(m * n);
};

struct MatrixKernel {
  const char *name, *size;
  Workload (*create)(const Fixture&);
  double operations;
};

} // namespace

Workload gemm(const Fixture& fixture, uint32_t m, uint32_t n, uint32_t k) {
  const auto a = gemmInput<Half>(m * k, 1), b = gemmInput<Half>(k * n, 2);
  return {fixture.source,
          {m / fixture.tile.x, n / fixture.tile.y},
          fixture.block,
          {input(a), input(b), output<Half>(m * n), value(m), value(n), value(k)},
          isProduct<Half>(a, b, k),
          fixture.ldsBytes};
}

Table compareWithOpenBlas(const Settings& settings) {
  Table table{"Triton's FP16 kernels", "drywave alone.", {"kernel", "size", "target", "ms", "GFLOP/s"}};
  if (!settings.alone)
    table.columns.insert(table.columns.end(), {"OpenBLAS SGEMM GFLOP/s", "% of OpenBLAS"});

  for (const MatrixKernel& kernel : {MatrixKernel{"matmul", "1024 x 4096 x 4096", product, gemmOperations},
                                     MatrixKernel{"attention", "16 x 1024 x 64", attention, attentionOperations}})
    for (const std::string& target : settings.targetsOr({"gfx950", "gfx1201"})) {
      if (!settings.wants(kernel.name))
        continue;
      const Workload workload = kernel.create(findFixture(kernel.name, target));
      Contestants contestants;
      contestants.push_back(onDrywave(workload, settings.deviceOptions(target)));
      if (!settings.alone)
        table.note = contestants.emplace_back(std::make_unique<OpenBlas>(settings.threads))->name();

      const std::vector<double> seconds = race(contestants, settings.repeats);
      const double rate = kernel.operations / seconds.front() / 1e9, peer = gemmOperations / seconds.back() / 1e9;
      Table::Row& row = table.rows.emplace_back(Table::Row{kernel.name, kernel.size, target, seconds[0] * 1e3, rate});
      if (!settings.alone)
        row.insert(row.end(), {peer, 100 * rate / peer});
    }
  return table;
}

} // namespace drywave::bench
