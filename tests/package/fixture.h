#pragma once

#include "harness/workspace.h"
#include "package/package.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace drywave::package {

namespace fs = std::filesystem;
using harness::Outcome;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::Not;

/// A copy of the folder "project" beside this file, with its candidates in "out".
class Shipping : public testing::Test, protected harness::Workspace {
protected:
  Shipping();

  /// Runs drywave with the space-separated arguments.
  Outcome call(const std::string& arguments) const;
  Outcome expect(const std::string& arguments, int status, std::string_view message = {}) const;
  void verifyAll() const;

  /// The folder of the candidate with this target and value, as in "gfx1100-lds".
  std::string candidate(const std::string& label) const;
  /// What a program finds below the folder, by relative path. drywave's own ".drywave" is left out.
  Files tree(const std::string& folder) const;
};

} // namespace drywave::package
