#pragma once

#include "device/device.h"
#include "ptx_conformance/gpu.h"
#include "toolchain/toolchain.h"

namespace drywave::conformance {

/// Translates PTX as `drywave compile` does, and runs the code object on the CPU.
class EmulatedGpu : public Gpu {
public:
  /// `throughHip` takes the way of `--emit hip`, and compiles the source that comes out.
  EmulatedGpu(std::string_view target, bool throughHip);

  const target::Target& target() const { return *device_.target().target; }

  /// Throws what the translator would. It is quick, since no compiler runs.
  void check(const std::string& ptx) const;
  void load(const std::string& ptx) override;
  void run(Call& call) override;

private:
  toolchain::Toolchain toolchain_ = toolchain::Toolchain::find();
  device::Device device_;
  bool throughHip_;
  std::shared_ptr<device::Module> module_;
};

} // namespace drywave::conformance
