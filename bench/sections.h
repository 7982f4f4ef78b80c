// Each section of the benchmark measures one thing and returns a table.
#pragma once

#include "bench/table.h"
#include "bench/workload.h"
#include "device/options.h"

#include <algorithm>

namespace drywave::bench {

struct Settings {
  std::vector<std::string> kernels, targets; ///< Empty for each section's own choice.
  std::string engine = "jit";
  unsigned threads = 0, repeats = 5;
  bool alone = false; ///< Leaves out PoCL and OpenBLAS.
  bool trial = false;
  std::string poclPrefix;
  std::string objects; ///< A folder that `prepareForGpu` has filled. Empty to compile here.

  Scale scale(Scale usual) const { return trial ? Scale::Trial : usual; }
  bool wants(std::string_view kernel) const { return kernels.empty() || std::ranges::count(kernels, kernel) != 0; }
  std::vector<std::string> targetsOr(const std::vector<std::string>& usual) const {
    return targets.empty() ? usual : targets;
  }
  device::Options deviceOptions(const std::string& target) const {
    return {.target = target::TargetId::parse(target),
            .engine = device::parseEngine(engine),
            .threads = threads,
            .showProgress = false};
  }
};

Table compareWithPocl(const Settings& settings);
Table measureThreadScaling(const Settings& settings);
Table compareWithOpenBlas(const Settings& settings);
Table measureOverheads(const Settings& settings);
Table measureChecking(const Settings& settings);
Table compareWithNvcc(const Settings& settings);
Table measureTensorCores(const Settings& settings);

/// Compiles what the last two sections run, for a machine that has no clang.
void prepareForGpu(const Settings& settings, const std::string& folder);

} // namespace drywave::bench
