// nvcc, which compiles the OpenCL C kernels as CUDA: the native code that the CUDA engine is measured against.
#pragma once

#include "bench/contestant.h"

namespace drywave::bench {

class Nvcc {
public:
  /// Compiles them all at once, for this machine's GPU.
  explicit Nvcc(std::span<const NamedWorkload> kernels);

  const std::string& version() const { return version_; }

  /// `workload` must outlive the result.
  std::unique_ptr<Contestant> prepare(std::string_view kernel, const Workload& workload) const;

private:
  std::string version_, fatbin_;
};

} // namespace drywave::bench
