#pragma once

#include "cli/argument_spec.h"
#include "device/device.h"

namespace drywave::cli {

/// The `--arg` list of a launch, checked against its kernel and with its buffers in device memory.
class BoundArguments {
public:
  struct Output {
    std::string path;
    npy::Array array;
  };

  /// Fills in the launch's arguments, and adds to its dynamic LDS what `local:` asks for.
  BoundArguments(std::span<const ArgumentSpec> specs, device::Launch& launch, device::Memory& memory);

  const std::vector<Output>& outputs() const { return outputs_; }
  void writeOutputs() const;

private:
  void bind(const ArgumentSpec& spec, const object::KernelArgument& parameter, size_t number);
  uint64_t bindBuffer(const ArgumentSpec& spec, const object::KernelArgument& parameter, size_t number);
  void addOutput(Output output);

  device::Launch& launch_;
  device::Memory& memory_;
  std::vector<Output> outputs_;
};

} // namespace drywave::cli
