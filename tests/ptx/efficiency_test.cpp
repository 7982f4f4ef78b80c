// Code from nvcc's PTX, against the same source built as HIP.
#include "profile/profiler.h"
#include "support/test_device.h"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

namespace drywave::ptx {
namespace {

constexpr int side = 64;

struct Workload {
  const char* kernel;
  Dim3 grid, block;
};

const std::vector<Workload> workloads = {
    {"saxpy", {4}, {256}},      {"naiveProduct", {4, 4}, {16, 16}}, {"tiledProduct", {4, 4}, {16, 16}},
    {"blur", {4, 4}, {16, 16}}, {"transpose", {4, 4}, {16, 16}},    {"reduce", {2}, {256}},
    {"histogram", {2}, {256}},  {"sparseProduct", {1}, {256}},      {"gravity", {1}, {256}},
    {"softmax", {1}, {64}},
};

struct Measured {
  uint64_t instructions = 0;
  std::vector<float> results;
};

std::vector<Measured> runAll(const std::string& target, std::string_view file) {
  std::mt19937 random(1);
  std::vector<float> numbers(side * side);
  std::vector<int> indices(side * side);
  std::ranges::generate(numbers, [&] { return static_cast<float>(random() % 1024) / 1024; });
  std::ranges::generate(indices, [&] { return random() % side; });

  test::TestDevice gpu(target);
  profile::Profiler profiler;
  gpu.device.attach(profiler);
  gpu.compileFile(file);
  std::vector<Measured> outcomes;
  for (const Workload& workload : workloads) {
    float* out = gpu.upload(numbers);
    gpu.launch(workload.kernel, workload.grid, workload.block, gpu.upload(numbers), gpu.upload(indices), out, side);
    outcomes.push_back({profiler.profile().kernels.at(0).total().executions, {out, out + numbers.size()}});
    profiler.forgetCounts();
  }
  return outcomes;
}

class PtxEfficiency : public testing::TestWithParam<std::string> {};

TEST_P(PtxEfficiency, ExecutesAboutAsManyInstructionsAsHip) {
  const std::vector<Measured> ptx = runAll(GetParam(), "tests/ptx/kernels/ordinary.ptx");
  const std::vector<Measured> hip = runAll(GetParam(), "tests/ptx/kernels/ordinary.cu");
  double product = 1;
  for (size_t i = 0; i < workloads.size(); ++i) {
    EXPECT_THAT(ptx[i].results, testing::Pointwise(testing::FloatNear(1e-3), hip[i].results)) << workloads[i].kernel;
    const double ratio = static_cast<double>(ptx[i].instructions) / static_cast<double>(hip[i].instructions);
    fmt::print("{:14} {:8} {:8} {:.2f}\n", workloads[i].kernel, ptx[i].instructions, hip[i].instructions, ratio);
    product *= ratio;
  }
  const double mean = std::pow(product, 1.0 / static_cast<double>(workloads.size()));
  fmt::print("geometric mean {:.2f}\n", mean);
  EXPECT_LE(mean, 1.25);
}

INSTANTIATE_TEST_SUITE_P(, PtxEfficiency, testing::Values("gfx942", "gfx1100", "gfx1201"),
                         [](const auto& info) { return info.param; });

} // namespace
} // namespace drywave::ptx
