#pragma once

#include "ptx_conformance/gpu.h"

namespace drywave::conformance {

/// The first NVIDIA GPU, through the driver that is found at run time.
class CudaGpu : public Gpu {
public:
  CudaGpu();

  /// Lines that name the GPU and its driver.
  std::string provenance() const;

  void load(const std::string& ptx) override;
  void run(Call& call) override;

  unsigned optimisation = 4; ///< Of the driver's compiler, from 0 to 4.

private:
  int device_ = 0;
  void* module_ = nullptr;
};

} // namespace drywave::conformance
