// What the set needs of a GPU. The recorder's is NVIDIA's, and that of the tests is emulated.
#pragma once

#include "ptx_conformance/form.h"

namespace drywave::conformance {

struct Argument {
  Operand::Place place = Operand::Place::Buffer;
  Bytes contents;
  Picture picture;
};

struct Call {
  std::string kernel;
  Dim3 grid, block;
  uint32_t sharedBytes = 0;
  std::vector<Argument> arguments;
};

class Gpu {
public:
  virtual ~Gpu() = default;

  /// Replaces the module that was loaded before.
  virtual void load(const std::string& ptx) = 0;
  /// Leaves in each buffer and image what the kernel left there.
  virtual void run(Call& call) = 0;
};

} // namespace drywave::conformance
