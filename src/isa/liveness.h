// Which registers hold something that may still be read.
#pragma once

#include "isa/control_flow.h"

#include <bitset>

namespace drywave::isa {

/// Half of a VGPR counts as all of it.
class RegisterSet {
public:
  void add(Registers registers) {
    for (unsigned number = registers.first; number < registers.end(); ++number)
      bits_.set(number);
  }
  void remove(Registers registers) {
    for (unsigned number = registers.first; number < registers.end(); ++number)
      bits_.reset(number);
  }
  bool has(unsigned number) const { return bits_[number]; }
  bool overlaps(Registers registers) const;
  /// One more than the highest of `among` that is in the set, counted from their first; zero if there is none.
  unsigned extentIn(Registers among) const;

  RegisterSet& operator|=(const RegisterSet& other) {
    bits_ |= other.bits_;
    return *this;
  }
  friend RegisterSet operator|(RegisterSet left, const RegisterSet& right) { return left |= right; }
  bool operator==(const RegisterSet&) const = default;

private:
  std::bitset<RegisterCount> bits_;
};

/// Whether the code does not say which registers the instruction, or those that follow it, reach.
bool indexesRegisters(const Instruction& instruction, const target::Target& target);

/// A VGPR is live if any of its lanes is, active or not.
class Liveness {
public:
  /// `unknown` is what code that is not in sight may read: callees, the caller, and indexed accesses.
  Liveness(const ControlFlow& flow, const target::Target& target, unsigned waveSize, bool isKernel,
           const RegisterSet& unknown);

  const RegisterSet& before(uint32_t step) const { return before_[step]; }
  RegisterSet after(uint32_t step) const;
  /// Whether EXEC is sure to hold, before the step, every lane that the wave started with.
  bool hasAllLanes(uint32_t step) const { return allLanes_[step]; }
  /// The s_set_gpr_idx_on or s_set_gpr_idx_mode that is in force before the step, or null.
  const Instruction* indexing(uint32_t step) const { return indexing_[step]; }

private:
  RegisterSet through(uint32_t step) const;

  const ControlFlow& flow_;
  const target::Target& target_;
  RegisterSet unknown_;
  std::vector<bool> allLanes_;
  std::vector<const Instruction*> indexing_;
  std::vector<RegisterSet> before_;
};

} // namespace drywave::isa
