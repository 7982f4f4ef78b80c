// The folder in which a packed toolchain is put together.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace drywave::provision {

namespace fs = std::filesystem;

/// Whether `path` is `folder` or lies below it, going by their spelling.
bool isWithin(const fs::path& path, const fs::path& folder);

/// Names are relative to the root. What is there already stays as it is.
class Staging {
public:
  explicit Staging(fs::path root) : root_(std::move(root)) {}

  const fs::path& root() const { return root_; }
  bool has(const fs::path& name) const { return fs::exists(fs::symlink_status(root_ / name)); }
  /// For each file that was copied, where from.
  const std::map<fs::path, fs::path>& origins() const { return origins_; }

  /// Copies a file, or a folder with all that it holds. A link stays one if it leads to something else in that folder,
  /// or beside that file, and what it leads to is then copied as well. Any other gives way to what it leads to.
  void add(const fs::path& source, const fs::path& name);
  /// The same for all that `pattern` names below `root`, which keeps its place there below `folder`.
  void addMatching(const fs::path& root, const std::string& pattern, const fs::path& folder = {});
  /// Copies what `source` finally leads to.
  void addContents(const fs::path& source, const fs::path& name);
  void link(const fs::path& name, const fs::path& target) const;

private:
  void addFrom(const fs::path& tree, const fs::path& source, const fs::path& name);

  fs::path root_;
  std::map<fs::path, fs::path> origins_;
};

} // namespace drywave::provision
