// Makes the programs of a folder independent of its place, and of the libraries that a system happens to have.
#pragma once

#include "provision/staging.h"

#include <set>
#include <vector>

namespace drywave::provision {

/// What is left for the system to supply.
struct SystemNeeds {
  std::set<std::string> libraries;
  std::map<std::string, std::string> versions; ///< The highest for each family of symbols, such as "GLIBC".
};

/// Adds the shared libraries that the staged programs need, and has each program find them by relative paths.
SystemNeeds relocate(Staging& staging);

/// A message for each library that a program below `root` takes from outside it, although it is not among `needs`.
std::vector<std::string> librariesFromOutside(const fs::path& root, const SystemNeeds& needs);

} // namespace drywave::provision
