// Instructions that run together under one EXEC share a counter, and each access has one of its own.
#pragma once

#include "isa/traits.h"
#include "lift/region.h"

#include <map>

namespace drywave::profile {

enum class ProbeKind : uint16_t {
  Stretch, ///< (every lane, EXEC).
  Access,  ///< (the access's mask, its ir::Access, its address, its room).
};

/// What a kernel's counters stand for. A probe's detail is the number of its counter.
struct CounterLayout {
  struct Instruction {
    std::string text;
    std::string_view unit;
    bool usesLanes = false;
  };
  struct Counter {
    ProbeKind kind;
    std::vector<uint32_t> addresses;
  };

  std::map<uint32_t, Instruction> instructions;
  std::vector<Counter> counters;
};

/// Copies a region that has just been lifted, with probes for the counters that it adds to `layout`.
ir::Region addCounters(const ir::Region& lifted, const object::CodeObject& code, const lift::Machine& machine,
                       CounterLayout& layout);

} // namespace drywave::profile
