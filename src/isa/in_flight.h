// The memory instructions that a wave may have in flight at some point of its code.
#pragma once

#include "isa/control_flow.h"
#include "isa/counters.h"

namespace drywave::isa {

class InFlight {
public:
  struct Entry {
    const Step* step = nullptr;
    Counter counter = Counter::Load;
    bool inOrder = true;
    /// How many instructions that are in order with it are sure to have started since. So a wait for this number, or a
    /// smaller one, covers it.
    uint8_t younger = 0;
    Registers result; ///< Empty for a write to LDS.

    auto identity() const { return std::pair(step, counter); }
    bool operator==(const Entry&) const = default;
  };

  const std::vector<Entry>& entries() const { return entries_; }

  /// Counts the step, and keeps it if anything may depend on its end.
  void start(const Step& step, Tracking tracking, unsigned capacity);
  void wait(Wait wait);
  /// Takes in what another path brings. False when that changes nothing.
  bool merge(const InFlight& other);

  bool operator==(const InFlight&) const = default;

private:
  bool add(const Entry& entry);

  std::vector<Entry> entries_; ///< By identity.
};

} // namespace drywave::isa
