#pragma once

#include "isa/format.h"

#include <vector>

namespace drywave::isa {

/// A field outside the opcode, with values to try in it, the most ordinary first. An instruction decodes only when the
/// operands that it lacks are zero and those that it has are of the right kind, and its opcode does not tell which.
struct Filler {
  Field field;
  std::vector<uint32_t> values;
};

std::vector<Filler> fillersOf(const Format& format, target::Generation generation);

} // namespace drywave::isa
