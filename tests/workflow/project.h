// A folder with a recipe and one tiny kernel, in which `drywave build` is run.
#pragma once

#include "harness/workspace.h"

#include <gtest/gtest.h>

namespace drywave::harness {

using Strings = std::vector<std::string>;

class Build : public testing::Test, protected Workspace {
protected:
  /// Writes kernels/fill.hip, whose kernel `fill` stores the macro VALUE of kernels/value.h.
  Build();

  /// A header-free recipe for kernels/*.hip. `rest` continues [build] on line 5.
  void writeRecipe(std::string_view rest = {}, std::string_view targets = "'gfx1100'") const;
  /// Makes a toolchain in `folder` whose clang runs these shell commands before the real one.
  void writeToolchain(const std::string& folder, std::string_view commands) const;

  /// Runs `drywave build -o out` with the space-separated arguments.
  Outcome build(const std::string& arguments = {}) const;
  /// The folders of a build that must succeed.
  Strings candidates(const std::string& arguments = {}) const;
  std::string onlyCandidate(const std::string& arguments = {}) const;
  /// The same without folder and hash, as in "gfx1100-lds gfx1201-native".
  std::string labels(const std::string& arguments = {}) const;
  void expectFailure(const std::string& arguments, int status, std::string_view message) const;

  /// The value at a JSON pointer as compact JSON, with ' for ".
  std::string jsonAt(const std::string& file, const std::string& pointer) const;
  std::string info(const std::string& candidate, const std::string& pointer) const;
  /// The names in a folder, in order and separated by spaces.
  std::string list(const std::string& folder) const;
  /// The integer that a module's only kernel stores, when it is launched.
  int storedBy(const std::string& candidate, const std::string& module = "fill") const;
};

} // namespace drywave::harness
