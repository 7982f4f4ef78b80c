#pragma once

#include "capture/relocation.h"
#include "verify/binding.h"
#include "verify/gpu.h"

namespace drywave::verify {

/// A case set up on a GPU, to be taken through its frames. Buffers are known by their positions in the case.
class Session {
public:
  Session(const Case& testCase, const Binding& binding, std::unique_ptr<Gpu> gpu);

  /// Gives inputs this frame's contents, and fills each 'out' buffer with `filler`.
  void prepare(unsigned frame, uint8_t filler);
  /// Runs the steps, and returns their time in seconds.
  double launch(unsigned frame);
  /// Throws if a kernel has changed an input.
  void checkInputs();
  void feedBack();

  Bytes read(size_t buffer);
  void write(size_t buffer, Blob contents);

  bool isSampled() const { return case_.isSampled() && gpu_->canSample(); }

private:
  Bytes filledIn(const Value& value, unsigned frame) const;
  device::Launch launchOf(size_t step, unsigned frame) const;

  const Case& case_;
  const Binding& binding_;
  std::unique_ptr<Gpu> gpu_;
  std::vector<uint64_t> addresses_;
  std::vector<std::unique_ptr<Gpu::Image>> images_;
  std::map<size_t, Blob> inputs_; ///< What each 'in' buffer must hold.
  std::optional<capture::Relocation> relocation_;
};

} // namespace drywave::verify
