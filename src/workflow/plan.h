// What the recipe's tables add up to for one combination.
#pragma once

#include "workflow/matrix.h"
#include "workflow/options.h"
#include "workflow/resources.h"

namespace drywave::workflow {

/// All the [kernel.NAME] tables of one name.
struct KernelRule {
  std::string name;
  Limits limits;
  std::vector<const Node*> tables;
  /// The rule sets options, which hold for a whole code object, and only compiling can tell for which.
  bool needsSearch = false;
};

struct ModulePlan {
  const Module* module = nullptr;
  Options options;
  Limits limits; ///< For each of its kernels, unless a rule says otherwise.
};

/// Refers to its recipe, which must outlive it.
struct CandidatePlan {
  Combination combination;
  Info info;
  std::vector<ModulePlan> modules;
  std::vector<KernelRule> rules;
};

CandidatePlan planCandidate(const Recipe& recipe, const Combination& combination);

} // namespace drywave::workflow
