// Candidates that have been built, as the later commands find them.
#pragma once

#include "workflow/build_info.h"

#include <optional>

namespace drywave::workflow {

/// An output folder's latest-build.json.
struct LatestBuild {
  static constexpr std::string_view fileName = "latest-build.json";

  std::string recipe; ///< A path that can be opened from the working folder.
  Strings candidates; ///< The names of their folders.
  Strings failed;     ///< TARGET-VALUES of those that did not build.

  /// Empty when the folder has none.
  static std::optional<LatestBuild> read(const std::string& folder);
};

struct BuiltCandidate {
  std::string folder; ///< Absolute, with links resolved.
  BuildInfo info;

  static BuiltCandidate read(const std::string& folder);

  /// Of its folder.
  std::string name() const;
  /// The output folder that holds it.
  std::string parent() const;
  std::string pathOf(std::string_view file) const { return fmt::format("{}/{}", folder, file); }
  /// As in "gfx1101-lds-bounded".
  std::string label() const;

  /// Why its files are not those that its build-info.json promises. Empty when they are.
  std::string damage() const;
};

struct FoundCandidates {
  std::vector<BuiltCandidate> candidates; ///< In the order of the arguments, each once, and never none.
  Strings notBuilt;                       ///< What failed to build, in the output folders that were named.
};

/// Each path is a candidate, or an output folder, which stands for the candidates of its latest build. In a folder
/// that other tools filled, and that has no latest-build.json, those are all of them.
FoundCandidates findCandidates(const Strings& paths);

/// Those of a candidate's variables that its recipe has not dropped since.
Variables stillDeclared(Variables variables, const Node& recipeRoot);

/// The folders with a build-info.json directly under `folder`, sorted.
Strings candidateFoldersIn(const std::string& folder);

} // namespace drywave::workflow
