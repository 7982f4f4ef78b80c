// A function's disassembly.
#pragma once

#include "object/functions.h"

#include <functional>

namespace drywave::inspect {

struct ListedInstruction {
  uint64_t address = 0;
  std::string words; ///< In hexadecimal.
  std::string text;
  std::optional<uint64_t> branchTarget;
  std::vector<object::SourceLine> source; ///< Its line, then those from which it was inlined.
};

/// From a word that is no instruction on, everything is listed as data: what follows might decode, but as nonsense.
void forEachInstruction(const object::CodeObject& code, const object::Function& function,
                        const std::function<void(const ListedInstruction&)>& visit);

} // namespace drywave::inspect
