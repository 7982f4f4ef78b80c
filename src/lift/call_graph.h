// Where the jumps and calls of one kernel can go.
//
// A small function is lifted anew for each call, in a *context* that knows where to return, so the optimiser sees
// through it. A function that is large, recursive or called through a pointer is lifted once, in the kernel's own
// context, and may return to any of its callers. So is every function that calls such a one: a return address could not
// tell two copies of it apart.
#pragma once

#include "isa/control_flow.h"
#include "lift/region.h"

#include <map>
#include <set>

namespace drywave::lift {

/// One copy of an instruction.
struct Place {
  uint64_t address = 0;
  uint32_t context = 0;

  auto operator<=>(const Place&) const = default;
};

class CallGraph {
public:
  CallGraph(const object::CodeObject& code, const Machine& machine);

  /// For a call, or a jump through registers. Empty for one that no function reaches.
  std::vector<Place> targetsOf(const isa::Instruction& instruction, uint32_t context);

private:
  struct Function {
    size_t instructions = 0; ///< With those of its callees, once it is known to be copied.
    std::vector<uint64_t> callees;
    std::set<uint64_t> returnSites; ///< Of its direct calls.
    bool callsPointer = false, jumpsToPointer = false;
    std::optional<bool> copied;
  };

  struct Transfer {
    std::optional<uint64_t> target;
    bool returns = false;
    std::vector<uint64_t> functions; ///< Those that it is part of, which tail calls make several.
  };

  void reach(uint64_t entry, isa::Registers link);
  void reachPointedFunctions();
  void explore(uint64_t entry, isa::Registers link);
  bool isCopied(uint64_t entry);
  std::set<uint64_t> returnSitesOf(const Transfer& transfer);
  uint32_t contextReturningTo(Place site);

  const object::CodeObject& code_;
  isa::Code machineCode_;
  uint64_t kernel_;
  std::map<uint64_t, Function> functions_;
  std::map<uint64_t, Transfer> transfers_;
  std::vector<std::pair<uint64_t, isa::Registers>> pending_;
  std::set<uint64_t> pointed_;      ///< The functions that a pointer may name.
  std::set<uint64_t> pointerSites_; ///< Where they may then return.
  std::vector<Place> returns_{1};   ///< For each context.
  std::map<Place, uint32_t> contexts_;
};

} // namespace drywave::lift
