// Where in the host program each allocation was made and freed.
#pragma once

#include "check/finding.h"
#include "support/fork.h"

#include <deque>
#include <unordered_map>

namespace drywave::check {

/// Only return addresses are kept, and they become lines when a finding needs them. Any thread may call any member.
class Origins {
public:
  Origins();
  ~Origins();

  /// Each notes the calling thread's stack.
  void noteMade(const void* start);
  void noteFreed(const void* start);

  /// Fills in `allocatedAt` and `freedAt`, if the finding's allocation is known.
  void explain(Finding& finding);

private:
  using Stack = std::vector<void*>;
  struct History {
    uint64_t address = 0;
    Stack made, freed;
  };
  class Symbols;

  ForkSafeMutex mutex_;
  std::unordered_map<uint64_t, History> live_;
  std::deque<History> freed_; ///< The latest first.
  std::unique_ptr<Symbols> symbols_;
};

} // namespace drywave::check
