// Proves a toolchain: each language is compiled, linked and run for each target, and its results are compared.
#pragma once

#include "provision/diagnosis.h"

#include <functional>
#include <map>

namespace drywave::provision {

/// Takes one line for the user.
using Progress = std::function<void(const std::string&)>;

/// An empty list means all that the toolchain claims to compile.
struct CheckScope {
  Strings languages, targets;
  unsigned jobs = 0; ///< Zero for one a core.

  // These reject a name that is unknown.
  void addLanguage(const std::string& name);
  void addTarget(const std::string& name);
};

Strings languageNames();

struct CheckRequest {
  std::string folder; ///< The toolchain's. Empty for the one that drywave compiles with.
  CheckScope scope;
  Progress progress;
  std::string program; ///< The drywave that does the work. Empty for this one.
  std::map<std::string, std::optional<std::string>> environment;
};

struct Trial {
  std::string language, target;
  std::string failedAt; ///< "compile", "link", "run" or "compare". Empty when it passed.
  std::string message;

  bool passed() const { return failedAt.empty(); }
};

struct CheckReport {
  std::string root, version;
  std::vector<Trial> trials; ///< By target, then by language.
  Strings unknownTargets;    ///< Those that were left out because the compiler does not know them.
  std::vector<Diagnosis> diagnoses;

  /// Whether something was tried, nothing failed, and no diagnosis is an error.
  bool passed() const;
};

CheckReport check(const CheckRequest& request);

} // namespace drywave::provision
