// The ways in which toolchains are known to be incomplete, each with its remedy.
#pragma once

#include "provision/survey.h"

namespace drywave::provision {

struct Diagnosis {
  std::string name;     ///< For scripts, as in "missing-adapter".
  bool isError = false; ///< Otherwise drywave makes up for it, and it matters only without drywave.
  std::string problem, remedy;
};

/// As far as it concerns the languages.
std::vector<Diagnosis> diagnose(const Installation& installation, const Strings& languages);

} // namespace drywave::provision
