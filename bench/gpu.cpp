// The CUDA engine, with and without its checks of bounds, against nvcc and against the CPU engine.
#include "bench/fixtures.h"
#include "bench/nvcc.h"
#include "bench/sections.h"
#include "engine/cuda/card.h"
#include "support/error.h"
#include "support/file.h"

#include <filesystem>
#include <future>

namespace drywave::bench {
namespace {

std::vector<std::string> kernelTargets(const Settings& settings) { return settings.targetsOr({"gfx942", "gfx1100"}); }
std::vector<std::string> gemmTargets(const Settings& settings) {
  return settings.targetsOr({"gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250"});
}

std::vector<NamedWorkload> wantedKernels(const Settings& settings) {
  std::vector<NamedWorkload> kernels;
  std::ranges::copy_if(openClWorkloads(), std::back_inserter(kernels),
                       [&](const NamedWorkload& named) { return settings.wants(named.name); });
  return kernels;
}

std::string preparedFile(const std::string& folder, const std::string& source, const std::string& target) {
  return fmt::format("{}/{}.{}.hsaco", folder, std::filesystem::path(source).stem().stem().string(), target);
}

std::unique_ptr<Contestant> onEngine(const Workload& workload, const device::Options& options,
                                     const Settings& settings) {
  const std::string target(options.target->name);
  return onDrywave(workload, options, {},
                   settings.objects.empty() ? "" : preparedFile(settings.objects, workload.source, target));
}

/// Adds the CUDA engine as it is, and then without checks.
void enterCudaEngine(Contestants& contestants, const Workload& workload, const std::string& target,
                     const Settings& settings) {
  device::Options options = settings.deviceOptions(target);
  options.engine = device::Engine::Cuda;
  for (const bool unchecked : {false, true}) {
    options.uncheckedBounds = unchecked;
    contestants.push_back(onEngine(workload, options, settings));
  }
}

/// These problems take the CPU so long that one timed run must do.
double secondsOnCpu(const Workload& workload, const std::string& target, const Settings& settings) {
  Contestants alone;
  alone.push_back(onEngine(workload, settings.deviceOptions(target), settings));
  return race(alone, 1).front();
}

/// Time on a GPU is dear, so one kernel's failure does not cost the figures of the others.
void addRow(Table& table, std::string_view name, const std::function<Table::Row()>& measure) {
  try {
    table.rows.push_back(measure());
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "drywave-bench: {}: {}\n", name, error.what());
    table.note += fmt::format(" {} failed.", name);
    table.lacksRows = true;
  }
}

Table::Row compare(const NamedWorkload& named, const Workload& workload, const Nvcc& nvcc, const Settings& settings) {
  const std::vector<std::string> targets = kernelTargets(settings);
  Contestants contestants;
  for (const std::string& target : targets)
    enterCudaEngine(contestants, workload, target, settings);
  contestants.push_back(nvcc.prepare(named.name, workload));
  const std::vector<double> seconds = race(contestants, settings.repeats);
  contestants.clear();

  Table::Row row{std::string(named.name), named.size(settings.scale(Scale::Gpu)), seconds.back() * 1e6};
  for (size_t index = 0; index + 1 < seconds.size(); ++index)
    row.emplace_back(seconds[index] / seconds.back());
  row.emplace_back(secondsOnCpu(workload, targets.front(), settings) / seconds.front());
  return row;
}

} // namespace

Table compareWithNvcc(const Settings& settings) {
  const std::vector<NamedWorkload> kernels = wantedKernels(settings);
  if (kernels.empty())
    return {};
  const std::string& card = engine::cuda::Card::get().name();
  // Making inputs and expected results takes far longer than the kernels do. None is timed until all are made.
  std::vector<std::future<Workload>> workloads(kernels.size());
  std::ranges::transform(kernels, workloads.begin(), [&](const NamedWorkload& named) {
    return std::async(std::launch::async, [&] { return named.create(settings.scale(Scale::Gpu)); });
  });
  const Nvcc nvcc(kernels);
  std::ranges::for_each(workloads, &std::future<Workload>::wait);

  const std::vector<std::string> targets = kernelTargets(settings);
  Table table{"The CUDA engine against nvcc",
              fmt::format("{}, {}. The last column is the CPU engine's time over the CUDA engine's, for {}.", card,
                          nvcc.version(), targets.front()),
              {"kernel", "size", "nvcc us"}};
  for (const std::string& target : targets)
    table.columns.insert(table.columns.end(), {target + " ratio", target + " unchecked ratio"});
  table.columns.emplace_back("CPU ratio");
  for (size_t index = 0; index < kernels.size(); ++index)
    addRow(table, kernels[index].name, [&] { return compare(kernels[index], workloads[index].get(), nvcc, settings); });
  if (!table.lacksRows)
    addGeometricMeans(table);
  return table;
}

Table measureTensorCores(const Settings& settings) {
  if (!settings.wants("matmul"))
    return {};
  const uint32_t size = settings.trial ? 128 : 4096;
  const double teraOperations = 2e-12 * size * size * size;
  Table table{"Triton's FP16 GEMM on the CUDA engine",
              fmt::format("{}, {}^3.", engine::cuda::Card::get().name(), size),
              {"target", "ms", "TFLOP/s", "unchecked TFLOP/s", "CPU ratio"}};
  for (const std::string& target : gemmTargets(settings)) {
    addRow(table, target, [&] {
      const Workload workload = gemm(findFixture("matmul", target), size, size, size);
      Contestants contestants;
      enterCudaEngine(contestants, workload, target, settings);
      const std::vector<double> seconds = race(contestants, settings.repeats);
      return Table::Row{target, seconds[0] * 1e3, teraOperations / seconds[0], teraOperations / seconds[1],
                        secondsOnCpu(workload, target, settings) / seconds[0]};
    });
  }
  return table;
}

void prepareForGpu(const Settings& settings, const std::string& folder) {
  createFolder(folder);
  const auto prepare = [&](const std::string& source, const std::string& target) {
    writeFile(preparedFile(folder, source, target), readFile(compile(source, target::TargetId::parse(target))));
  };
  for (const NamedWorkload& named : wantedKernels(settings))
    for (const std::string& target : kernelTargets(settings))
      prepare(named.create(Scale::Trial).source, target);
  if (settings.wants("matmul"))
    for (const std::string& target : gemmTargets(settings))
      prepare(findFixture("matmul", target).source, target);
}

} // namespace drywave::bench
