#include "support/wildcards.h"

#include <fnmatch.h>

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
  const fs::path parts = pattern;
  std::set<std::string> found;
  collect(root, {}, std::vector<std::string>(parts.begin(), parts.end()), found);
  return {found.begin(), found.end()};
}

} // namespace drywave
