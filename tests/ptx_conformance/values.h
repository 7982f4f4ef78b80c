#pragma once

#include "ptx_conformance/form.h"

namespace drywave::conformance {

struct Values {
  Bytes bytes;
  std::string hash;
};

/// What an operand holds when its kernel starts. It depends on the operand alone, and is the same on every host.
const Values& valuesOf(const Operand& operand);

} // namespace drywave::conformance
