#include "bench/data.h"
#include "bench/workload.h"
#include "support/installation.h"
#include "support/parallel.h"

#include <array>
#include <numeric>

namespace drywave::bench {
namespace {

constexpr uint32_t mega = 1 << 20;

Workload vectorAdd(uint32_t count) {
  const auto a = randomValues<float>(count, 1, 1, 1000), b = randomValues<float>(count, 2, 1, 1000);
  std::vector<float> sum(count);
  std::ranges::transform(a, b, sum.begin(), std::plus());
  return {"bench/kernels/vector_add.cl",
          {count / 256},
          {256},
          {input(a), input(b), output<float>(count), value(count)},
          equals(std::move(sum))};
}

Workload triad(uint32_t count) {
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

Workload stencil(uint32_t size) {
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

Workload transpose(uint32_t size) {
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

Workload reduction(uint32_t count) {
  const uint32_t perGroup = 256 * 8, groups = count / perGroup;
  const auto values = randomValues<float>(count, 1, 0, 1000);
  std::vector<float> sums(groups);
  for (uint32_t i = 0; i < count; ++i)
    sums[i / perGroup] += values[i];
  return {"bench/kernels/reduction.cl", {groups}, {256}, {input(values), output<float>(groups)}, equals(sums)};
}

Workload histogram(uint32_t count) {
  constexpr uint32_t bins = 256, perThread = 64;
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
Workload spmv(uint32_t entries) {
  const uint32_t rows = entries / 16, band = std::min(rows, 4096U);
  std::vector<uint32_t> starts = randomValues<uint32_t>(rows + 1, 1, 4, 28);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  auto columns = randomValues<uint32_t>(starts.back(), 2, rows - band, rows + band);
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

/// No more than 8192 bodies pull, so that the host can work out the result for many that are pulled.
Workload nbody(uint32_t count) {
  const uint32_t pulling = std::min(count, 8192U);
  constexpr float softening = 0.01F;
  const auto bodies = randomValues<float>(4 * count, 1, 1, mega, 1.0 / mega);
  std::vector<float> pulls(bodies.size());
  forEachInParallel(count, 0, [&](size_t body) {
    const size_t self = 4 * body;
    for (uint32_t other = 0; other < 4 * pulling; other += 4) {
      const std::array d{bodies[other] - bodies[self], bodies[other + 1] - bodies[self + 1],
                         bodies[other + 2] - bodies[self + 2]};
      const float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2] + softening;
      const float pull = bodies[other + 3] / (square * std::sqrt(square));
      for (uint32_t axis = 0; axis < 3; ++axis)
        pulls[self + axis] += d[axis] * pull;
    }
  });
  return {"bench/kernels/nbody.cl",
          {count / 256},
          {256},
          {input(bodies), output<float>(bodies.size()), value(pulling), value(softening)},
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

Workload mandelbrot(uint32_t size) {
  constexpr int32_t limit = 256;
  const float step = 2.5F / size;
  const auto coordinate = [=](uint32_t index, float start) { return std::fma(static_cast<float>(index), step, start); };
  std::vector<int32_t> counts(size * size);
  forEachInParallel(size, 0, [&](size_t row) {
    for (uint32_t column = 0; column < size; ++column)
      counts[row * size + column] = escapeCount(coordinate(column, -2), coordinate(row, -1.25F), limit);
  });
  return {"bench/kernels/mandelbrot.cl",
          {size / 16, size / 16},
          {16, 16},
          {output<int32_t>(counts.size()), value(size), value(step), value(limit)},
          equals(counts)};
}

Workload softmax(uint32_t rows) {
  constexpr uint32_t columns = 4096;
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

Workload radixPass(uint32_t count) {
  constexpr uint32_t perGroup = 128 * 8, digits = 16, shift = 8;
  const uint32_t groups = count / perGroup;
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
    {"vector_add", " floats", vectorAdd, {1024, 16 * mega, 32 * mega}},
    {"triad", " doubles", triad, {1024, 8 * mega, 16 * mega}},
    {"sgemm_naive", "^3", [](uint32_t size) { return sgemm("bench/kernels/sgemm_naive.cl", size); }, {32, 512, 2048}},
    {"sgemm_tiled",
     "^3",
     [](uint32_t size) { return sgemm("bench/kernels/sgemm_tiled.cl", size); },
     {32, 1024, 2048},
     true},
    {"stencil", "^2", stencil, {64, 4096, 6144}},
    {"transpose", "^2", transpose, {64, 4096, 6144}},
    {"reduction", " floats", reduction, {4096, 16 * mega, 64 * mega}},
    {"histogram", " bytes", histogram, {32768, 16 * mega, 128 * mega}},
    {"spmv", " entries", spmv, {8192, 8 * mega, 32 * mega}},
    {"nbody", " bodies", nbody, {256, 8192, 262144}, true},
    {"mandelbrot", "^2", mandelbrot, {32, 1024, 4096}, true},
    {"softmax", " x 4096", softmax, {2, 2048, 8192}},
    {"radix_pass", " keys", radixPass, {2048, 4 * mega, 32 * mega}},
});

} // namespace

std::string NamedWorkload::size(Scale scale) const {
  const uint32_t number = sizes[std::to_underlying(scale)];
  return (number % mega == 0 ? std::to_string(number / mega) + 'M' : std::to_string(number)).append(unit);
}

std::span<const NamedWorkload> openClWorkloads() { return workloads; }

std::string projectFile(std::string_view path) {
  return installation::root() + "/" DRYWAVE_SOURCE_DIR "/" + std::string(path);
}

} // namespace drywave::bench
