#include "support/wildcards.h"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>
#include <set>
#include <span>

namespace drywave {
namespace {

namespace fs = std::filesystem;

/// Follows the remaining `parts` of a pattern from `path`, which is relative to `root`.
void collect(const fs::path& root, const fs::path& path, std::span<const std::string> parts,
             std::set<std::string>& found) {
  std::error_code ignored;
  if (parts.empty()) {
    if (fs::exists(root / path, ignored))
      found.insert(path);
    return;
  }
  const std::string& part = parts.front();
  if (!fs::is_directory(root / path, ignored))
    return;
  if (part == "**" || !hasWildcards(part))
    collect(root, part == "**" ? path : path / part, parts.subspan(1), found);
  if (!hasWildcards(part))
    return;
  for (const std::string& name : namesIn(root / path)) {
    if (fnmatch(part.c_str(), name.c_str(), FNM_PERIOD) != 0)
      continue;
    if (part != "**")
      collect(root, path / name, parts.subspan(1), found);
    else if (!fs::is_symlink(root / path / name, ignored))
      collect(root, path / name, parts, found);
  }
}

} // namespace

bool hasWildcards(std::string_view text) { return text.find_first_of("*?[") != std::string_view::npos; }

std::vector<std::string> namesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored))
    names.push_back(entry.filename());
  return names;
}

std::vector<std::string> pathsMatching(const std::string& root, const std::string& pattern) {
  const fs::path path = pattern;
  std::vector<std::string> parts(path.begin(), path.end());
  // A run of "**" means what one does, but would find each path in many ways.
  parts.erase(std::ranges::unique(parts, [](auto& a, auto& b) { return a == "**" && b == "**"; }).begin(), parts.end());
  std::set<std::string> found;
  collect(root, {}, parts, found);
  return {found.begin(), found.end()};
}

} // namespace drywave
