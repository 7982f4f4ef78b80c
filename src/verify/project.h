#pragma once

#include "verify/verdict.h"
#include "verify/verify.h"

#include <list>

namespace drywave::verify {

/// The candidates that share a recipe and its variables, and so can be compared with each other.
struct Project {
  Project(const std::string& recipePath, std::span<const workflow::BuiltCandidate> named);
  Project(const Project&) = delete;
  Project& operator=(const Project&) = delete;

  /// Finds the trials of the subjects that are to be judged. A case that fits none of them is an error.
  void plan(const Strings& chosenCases);
  /// A message for each source that has been edited since a named candidate was built from it.
  Strings staleSources();

  workflow::Recipe recipe;
  DataFiles files;
  Suite suite;
  Pool pool;
  Trials trials;
  std::map<const Subject*, std::vector<const Trial*>> trialsBySubject;
};

std::list<Project> openProjects(const std::vector<workflow::BuiltCandidate>& candidates, const std::string& recipe);

} // namespace drywave::verify
