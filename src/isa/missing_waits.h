// Finds where a function goes on before a memory instruction has finished.
#pragma once

#include "isa/in_flight.h"

#include <map>

namespace drywave::isa {

/// A step that comes before the wait for `entry`.
struct Lapse {
  const Step* step;
  InFlight::Entry entry;
  Use use{};                     ///< Of the step, unless that is a barrier.
  const Step* ldsRead = nullptr; ///< After a barrier.
  bool possible = false;         ///< It depends on addresses, and may be harmless.

  /// The instruction that removes it when it is put just before the step.
  std::string cure(const target::Target& target) const { return waitInstruction(entry.counter, entry.younger, target); }
};

/// Functions by their entries.
using Flows = std::map<uint64_t, ControlFlow>;

/// In `root` and in those of `callees` that it reaches, by rising address.
std::vector<Lapse> findMissingWaits(const ControlFlow& root, const Flows& callees, const target::Target& target);

} // namespace drywave::isa
