// How a recipe names targets and files.
#pragma once

#include "target/target.h"
#include "workflow/document.h"

namespace drywave::workflow {

/// A pattern is a target's name, or one with wildcards such as "gfx11*". Case does not matter, and a pattern
/// without suffixes fits a target with any.
bool fits(const std::string& pattern, const target::TargetId& target);
bool fitsAny(std::span<const Node> patterns, const target::TargetId& target);
/// Rejects a pattern that fits no known target, as a mistake of `owner`.
void checkPattern(const std::string& pattern, const Node& owner);

/// The string as a path, with Windows' backslashes turned round.
std::string pathFrom(const Node& node);
/// The string as the name of a file in a candidate, on any system.
std::string fileNameFrom(const Node& node);

/// The sources that a path names, in order and relative to `folder`. It may have wildcards, and "**" for any depth
/// of folders. Finding none is an error.
Strings findSources(const Node& pattern, const std::string& folder);

} // namespace drywave::workflow
