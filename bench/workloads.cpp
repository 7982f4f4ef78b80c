#include "bench/data.h"
#include "bench/workload.h"

#include <array>
#include <numeric>

namespace drywave::bench {
namespace {

constexpr uint32_t mega = 1 << 20;

Workload vectorAdd() {
  constexpr uint32_t count = 16 * mega;
  const auto a = randomValues<float>(count, 1, 1, 1000), b = randomValues<float>(count, 2, 1, 1000);
  std::vector<float> sum(count);
  std::ranges::transform(a, b, sum.begin(), std::plus());
  return {"bench/kernels/vector_add.cl",
          {count / 256},
          {256},
          {input(a), input(b), output<float>(count), value(count)},
          equals(std::move(sum))};
}

Workload triad() {
  constexpr uint32_t count = 8 * mega;
  constexpr double scale = 3;
  const auto b = randomValues<double>(count, 1, 1, 1000), c = randomValues<double>(count, 2, 1, 1000);
  std::vector<double> a(count);
  std::ranges::transform(b, c, a.begin(), [](double x, double y) { return x + scale * y; });
  return {"bench/kernels/triad.cl",
          {count / 256},
          {256},
          {output<double>(count), input(b), input(c), value(scale)},
          equals(std::move(a))};
}

Workload sgemm(std::string source, uint32_t size) {
  const auto a = randomValues<float>(size * size, 1, -8, 8), b = randomValues<float>(size * size, 2, -8, 8);
  return {std::move(source),
          {size / 16, size / 16},
          {16, 16},
          {input(a), input(b), output<float>(size * size), value(size)},
          isProduct<float>(a, b, size)};
}

Workload stencil() {
  constexpr uint32_t size = 4096;
  const auto in = randomValues<float>(size * size, 1, 0, 1000);
  std::vector<float> out(in.size());
  for (uint32_t y = 1; y < size - 1; ++y)
    for (uint32_t i = y * size + 1; i < (y + 1) * size - 1; ++i)
      out[i] = in[i] / 2 + (in[i - 1] + in[i + 1] + in[i - size] + in[i + size]) / 8;
  return {"bench/kernels/stencil.cl",
          {size / 64, size / 4},
          {64, 4},
          {input(in), output<float>(in.size()), value(size)},
          equals(std::move(out))};
}

Workload transpose() {
  constexpr uint32_t size = 4096;
  const auto in = randomValues<float>(size * size, 1, 1, mega);
  std::vector<float> out(in.size());
  for (uint32_t i = 0; i < in.size(); ++i)
    out[i] = in[i % size * size + i / size];
  return {"bench/kernels/transpose.cl",
          {size / 32, size / 32},
          {32, 8},
          {input(in), output<float>(in.size()), value(size)},
          equals(std::move(out))};
}

Workload reduction() {
  constexpr uint32_t count = 16 * mega, perGroup = 256 * 8, groups = count / perGroup;
  const auto values = randomValues<float>(count, 1, 0, 1000);
  std::vector<float> sums(groups);
  for (uint32_t i = 0; i < count; ++i)
    sums[i / perGroup] += values[i];
  return {"bench/kernels/reduction.cl", {groups}, {256}, {input(values), output<float>(groups)}, equals(sums)};
}

Workload histogram() {
  constexpr uint32_t count = 16 * mega, bins = 256, perThread = 64;
  const auto bytes = randomValues<uint8_t>(count, 1, 0, bins - 1);
  std::vector<uint32_t> counts(bins);
  for (const uint8_t byte : bytes)
    ++counts[byte];
  return {"bench/kernels/histogram.cl",
          {count / bins / perThread},
          {bins},
          {input(bytes), output<uint32_t>(bins), value(perThread)},
          equals(counts)};
}

/// Rows of 4 to 28 entries, in a band around the diagonal as from a mesh.
Workload spmv() {
  constexpr uint32_t rows = mega / 2;
  std::vector<uint32_t> starts = randomValues<uint32_t>(rows + 1, 1, 4, 28);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  auto columns = randomValues<uint32_t>(starts.back(), 2, rows - 4096, rows + 4096);
  const auto values = randomValues<float>(starts.back(), 3, -8, 8), x = randomValues<float>(rows, 4, -8, 8);

  std::vector<float> y(rows);
  for (uint32_t row = 0; row < rows; ++row)
    for (uint32_t i = starts[row]; i < starts[row + 1]; ++i) {
      columns[i] = (columns[i] + row) % rows;
      y[row] += values[i] * x[columns[i]];
    }
  return {"bench/kernels/spmv.cl",
          {rows / 256},
          {256},
          {input(starts), input(columns), input(values), input(x), output<float>(rows), value(rows)},
          equals(std::move(y))};
}

Workload nbody() {
  constexpr uint32_t count = 8192;
  constexpr float softening = 0.01F;
  const auto bodies = randomValues<float>(4 * count, 1, 1, mega, 1.0 / mega);
  std::vector<float> pulls(bodies.size());
  for (uint32_t self = 0; self < bodies.size(); self += 4)
    for (uint32_t other = 0; other < bodies.size(); other += 4) {
      const std::array d{bodies[other] - bodies[self], bodies[other + 1] - bodies[self + 1],
                         bodies[other + 2] - bodies[self + 2]};
      const float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
      const float pull = bodies[other + 3] / (square * std::sqrt(square));
      for (uint32_t axis = 0; axis < 3; ++axis)
        pulls[self + axis] += d[axis] * pull;
    }
  return {"bench/kernels/nbody.cl",
          {count / 256},
          {256},
          {input(bodies), output<float>(bodies.size()), value(count), value(softening)},
          isNear<float>(pulls, 1e-5F, 0.02F)};
}

int32_t escapeCount(float real, float imaginary, int32_t limit) {
  float x = 0, y = 0;
  int32_t count = 0;
  for (; count < limit && std::fma(x, x, y * y) <= 4; ++count) {
    const float next = std::fma(x, x, std::fma(-y, y, real));
    y = std::fma(2 * x, y, imaginary);
    x = next;
  }
  return count;
}

Workload mandelbrot() {
  constexpr uint32_t size = 1024;
  constexpr int32_t limit = 256;
  constexpr float step = 2.5F / size;
  const auto coordinate = [](uint32_t index, float start) { return std::fma(static_cast<float>(index), step, start); };
  std::vector<int32_t> counts(size * size);
  for (uint32_t i = 0; i < counts.size(); ++i)
    counts[i] = escapeCount(coordinate(i % size, -2), coordinate(i / size, -1.25F), limit);
  return {"bench/kernels/mandelbrot.cl",
          {size / 16, size / 16},
          {16, 16},
          {output<int32_t>(counts.size()), value(size), value(step), value(limit)},
          equals(counts)};
}

Workload softmax() {
  constexpr uint32_t rows = 2048, columns = 4096;
  const auto in = randomValues<float>(rows * columns, 1, -8000, 8000, 1e-3);
  std::vector<float> out(in.size());
  std::ranges::transform(in, out.begin(), [](float x) { return std::exp(x); });
  for (auto row = out.begin(); row != out.end(); row += columns) {
    const double sum = std::accumulate(row, row + columns, 0.0);
    std::transform(row, row + columns, row, [=](float power) { return static_cast<float>(power / sum); });
  }
  return {"bench/kernels/softmax.cl",
          {rows},
          {256},
          {input(in), output<float>(in.size()), value(columns)},
          isNear<float>(std::move(out), 1e-5F, 0)};
}

Workload radixPass() {
  constexpr uint32_t count = 4 * mega, perGroup = 128 * 8, groups = count / perGroup, digits = 16, shift = 8;
  const auto keys = randomValues<uint32_t>(count, 1, 0, UINT32_MAX);
  std::vector<uint32_t> sorted, starts(groups * digits);
  for (uint32_t digit = 0; digit < digits; ++digit)
    for (uint32_t i = 0; i < count; ++i) {
      if (i % perGroup == 0)
        starts[i / perGroup * digits + digit] = sorted.size();
      if ((keys[i] >> shift) % digits == digit)
        sorted.push_back(keys[i]);
    }
  return {"bench/kernels/radix_pass.cl",
          {groups},
          {128},
          {input(keys), input(starts), output<uint32_t>(count), value(shift)},
          equals(std::move(sorted))};
}

constexpr auto workloads = std::to_array<NamedWorkload>({
    {"vector_add", "16M floats", vectorAdd},
    {"triad", "8M doubles", triad},
    {"sgemm_naive", "512^3", [] { return sgemm("bench/kernels/sgemm_naive.cl", 512); }},
    {"sgemm_tiled", "1024^3", [] { return sgemm("bench/kernels/sgemm_tiled.cl", 1024); }, true},
    {"stencil", "4096^2", stencil},
    {"transpose", "4096^2", transpose},
    {"reduction", "16M floats", reduction},
    {"histogram", "16M bytes", histogram},
    {"spmv", "8M entries", spmv},
    {"nbody", "8192 bodies", nbody, true},
    {"mandelbrot", "1024^2", mandelbrot, true},
    {"softmax", "2048 x 4096", softmax},
    {"radix_pass", "4M keys", radixPass},
});

} // namespace

std::span<const NamedWorkload> openClWorkloads() { return workloads; }

} // namespace drywave::bench
