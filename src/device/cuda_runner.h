#pragma once

#include "device/diagnosis.h"
#include "device/residence.h"
#include "engine/cuda/kernel.h"

namespace drywave::device {

/// A kernel as it was compiled for one block shape and one set of Settings.
struct CudaKernel {
  ir::Region region;
  std::vector<engine::cuda::Guess> guesses;
  std::shared_ptr<const engine::cuda::Card::Function> function; ///< Null when it has to run on the CPU.
  std::string refusal;
};

/// Runs a device's launches on the NVIDIA GPU. The caller holds the Residence's turn.
class CudaRunner {
public:
  CudaRunner(const Options& options, const Memory& memory);
  ~CudaRunner();

  struct Outcome {
    std::string refusal; ///< Why nothing was run. Empty if it was.
    std::optional<Halt> halt;
  };

  Outcome run(const Dispatch& dispatch, Statistics& statistics, const std::function<bool()>& isInterrupted);

private:
  class Run;

  const CudaKernel& kernelFor(const Dispatch& dispatch, const Dispatch::Shape& shape, Statistics& statistics);
  engine::cuda::Settings settingsFor(const Dispatch& dispatch, const Dispatch::Shape& shape) const;
  /// Moves the device's memory to the card, and tells kernels where it is.
  void openWindows(uint64_t argumentBlock);
  const engine::cuda::Window* windowAround(uint64_t address) const;
  void resetControl();

  const Options& options_;
  const Memory& memory_;
  Residence& residence_ = Residence::get();
  engine::cuda::Card& card_ = residence_.card;

  std::vector<engine::cuda::Window> windows_;
  std::array<uint64_t, 4> windowsKey_{};  ///< What they were made from.
  uint64_t control_ = 0, windowRoom_ = 0; ///< On the card: the Control, and after it room for that many windows.
};

} // namespace drywave::device
