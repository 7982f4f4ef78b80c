#pragma once

#include "check/collector.h"
#include "device/dispatch.h"

namespace drywave::check {

/// A wave of a launch, and perhaps one of its lanes.
struct Who {
  uint64_t workgroup = 0;
  unsigned wave = 0;
  std::optional<unsigned> lane;

  Who inLane(unsigned number) const { return {workgroup, wave, number}; }
};

/// Some bytes that a kernel reaches. In LDS and scratch, the address is an offset.
struct Location {
  ir::Space space = ir::Space::Global;
  uint64_t address = 0;

  /// As in "LDS offset 252".
  std::string str() const;
};

/// Turns what the tools see in one launch into findings.
class Reporter {
public:
  struct Problem {
    Tool tool;
    std::string_view kind;
    uint32_t instruction;
    uint32_t otherInstruction = 0;
    bool possible = false;
  };

  /// Without a collector, nothing is reported.
  Reporter(const device::Dispatch& dispatch, const device::Memory& memory, Collector* collector)
      : dispatch_(dispatch), memory_(memory), collector_(collector) {}

  const device::Dispatch& dispatch() const { return dispatch_; }
  const device::Memory& memory() const { return memory_; }

  /// `describe` is called unless this is a repeat. The finding's first site is that of `who`.
  void report(const Problem& problem, const Who& who, const std::function<void(Finding&)>& describe) const;

  Site siteOf(uint32_t instruction, const Who& who, std::string role) const;
  /// Gives the finding its address and allocation, where the location has them.
  void locate(Finding& finding, Location location) const;

private:
  void identify(Site& site, const Who& who) const;

  const device::Dispatch& dispatch_;
  const device::Memory& memory_;
  Collector* collector_;
};

} // namespace drywave::check
