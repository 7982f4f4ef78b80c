// Which combinations of a target and one value from each axis get built.
#pragma once

#include "workflow/recipe.h"

namespace drywave::workflow {

/// What the command line asks for. Left empty, it is everything that the recipe allows.
struct Selection {
  Strings targets;                       ///< Names or patterns.
  std::map<std::string, Strings> values; ///< By axis.
  bool onlyDefaults = false;             ///< For the axes that `values` leaves open.
};

/// Refers to its recipe, which must outlive it.
struct Combination {
  target::TargetId target;
  std::vector<const Node*> values; ///< One for each axis.
  /// The first combination that the recipe allows for this target, which the others are compared with.
  bool isControl = false;

  /// As in "gfx1101-lds-bounded".
  std::string label() const;
};

/// In the recipe's order. Asking for something forbidden is an error that says why it is.
std::vector<Combination> selectCombinations(const Recipe& recipe, const Selection& selection);

/// Each axis that has a value whose "default-for" fits the target, with that value.
std::vector<std::pair<std::string, std::string>> namedDefaults(const Recipe& recipe, const target::TargetId& target);

/// Why the table's "targets" leave this target out, if they do.
std::optional<std::string> exclusionBy(const Node& table, const target::TargetId& target);

} // namespace drywave::workflow
