// How to build a toolchain from source. docs/toolchains.md describes the file.
#pragma once

#include "provision/pack.h"
#include "workflow/variables.h"

namespace drywave::provision {

/// The places in the work folder, which a recipe knows as variables of the same names.
struct WorkFolders {
  explicit WorkFolders(const std::string& work)
      : root(work), source(work + "/source"), build(work + "/build"), install(work + "/install") {}

  std::string root, source, build, install;
};

struct Step {
  std::string name;
  Strings arguments;
  std::string key; ///< Hashes this step and all before it, but not the number of jobs.
};

struct Recipe {
  static constexpr unsigned formatVersion = 1;
  /// No recipe's step may have this name.
  static constexpr const char* fetchStep = "fetch";

  std::string name;
  workflow::Variables variables; ///< Those that the recipe declares.
  std::string url, commit;
  Strings licences; ///< Relative to the source.
  Strings packages;
  std::string packageHint;
  std::vector<Step> steps; ///< The first is the fetch, which has no arguments.
  CheckScope scope;

  /// `recipe` is a file, or the name of one that comes with drywave.
  static Recipe read(const std::string& recipe, const workflow::Variables& given, const WorkFolders& work,
                     unsigned jobs);
};

} // namespace drywave::provision
