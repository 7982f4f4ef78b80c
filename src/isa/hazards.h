// Finds where a function breaks the hazard rules.
#pragma once

#include "isa/control_flow.h"
#include "isa/hazard_rules.h"

namespace drywave::isa {

struct Hazard {
  const HazardRule* rule = nullptr;
  uint32_t first = 0, second = 0; ///< Steps.
  Registers registers;            ///< That they share, if the rule is about any.
  bool firstWrites = false, secondWrites = false;
  unsigned needed = 0, found = 0; ///< As the rule counts, on the shortest way between them.

  /// The instructions that remove it when they are put just before the second, as lines of assembly.
  std::vector<std::string> cure() const;
};

/// On every way through the function, by rising `second`. For each step, only the hazard that lacks most is listed for
/// each way of counting. As compilers do, this takes a call or a return to last longer than any hazard.
std::vector<Hazard> findHazards(const ControlFlow& flow, const target::Target& target);

} // namespace drywave::isa
