#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace drywave {

bool hasWildcards(std::string_view text);

/// The names of all that the folder holds. None when it cannot be read.
std::vector<std::string> namesIn(const std::string& folder);

/// The files and folders that `pattern` names, in order and relative to `root`. It may have the shell's wildcards, and
/// "**" for any depth of folders.
std::vector<std::string> pathsMatching(const std::string& root, const std::string& pattern);

} // namespace drywave
