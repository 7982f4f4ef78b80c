#pragma once

#include <string>
#include <vector>

namespace drywave::stand_in {

/// Replaces each "@FILE" by the arguments in that file, as clang does.
std::vector<std::string> withResponseFilesExpanded(const std::vector<std::string>& arguments);

/// A response file that clang reads as exactly these arguments.
std::string asResponseFile(const std::vector<std::string>& arguments);

} // namespace drywave::stand_in
