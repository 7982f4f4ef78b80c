// Capability sidecars and source manifests: comment lines, then rows of a name and an FNV-1a hash.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace drywave::package {

struct Sidecar {
  std::vector<std::string> comments;
  std::map<std::string, std::set<std::string>> hashes; ///< By name. A source manifest may give a name several.

  /// `name` is for errors.
  static Sidecar parse(std::string_view text, std::string_view name);
  static bool recognises(std::string_view text);

  /// Each name of `newer` gets that one's rows. All other rows stay, and so do the comments.
  void merge(const Sidecar& newer);

  /// Sorted by name and hash.
  std::string text() const;
};

} // namespace drywave::package
