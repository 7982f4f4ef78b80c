// Which instructions drywave can run, found by lifting them.
#pragma once

#include "isa/instruction.h"
#include "support/error.h"
#include "target/target.h"

#include <optional>
#include <vector>

namespace drywave::lift {

/// Why the instruction cannot be lifted, even in a wave that has every register of `target`. Empty when it can.
std::optional<Error> refusalOf(const isa::Instruction& instruction, const target::Target& target, unsigned waveSize);

/// Every mnemonic that LLVM decodes for a target, each in one list, in alphabetical order.
struct Coverage {
  struct Gap {
    std::string_view mnemonic;
    std::string reason;
  };

  std::vector<std::string_view> exact, approximate;
  std::vector<Gap> unsupported;
  /// Out of scope, and not counted as compute.
  std::vector<std::string_view> graphics, rayTracing;

  size_t compute() const { return exact.size() + approximate.size() + unsupported.size(); }
  double supportedPercent() const { return 100.0 * (compute() - unsupported.size()) / compute(); }
};

/// A mnemonic counts as supported only if its sample in the catalog lifts.
Coverage coverageOf(const target::Target& target);

} // namespace drywave::lift
