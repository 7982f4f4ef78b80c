// Which of a package's candidates are installed.
#pragma once

#include "package/package.h"

#include <optional>

namespace drywave::package {

struct Wishes {
  std::optional<target::TargetId> device;    ///< Only the candidate that this GPU would load.
  std::map<std::string, std::string> values; ///< By axis.
};

struct Choice {
  std::vector<const PackedCandidate*> candidates; ///< One for each target.
  Strings notes;                                  ///< On targets that lack a value that was asked for.
};

/// An axis that is left open takes the target's default. What cannot be met, or leaves a tie, is invalid input.
Choice choose(const Package& package, const Wishes& wishes);

} // namespace drywave::package
