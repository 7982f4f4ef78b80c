// A folder in which several files change in one step, among others that are left alone.
#pragma once

#include "workflow/store.h"

#include <filesystem>
#include <optional>

namespace drywave::package {

class Prefix {
public:
  /// Creates the folder if need be, waits for other writers, and clears up after one that was killed.
  explicit Prefix(const std::string& folder);

  /// Empty when there is no such file. A link on the way to it is an error, since it may lead out of the prefix.
  std::optional<std::string> read(const std::string& name) const;

  /// New contents by relative path. A file without any is removed.
  using Changes = std::map<std::string, std::optional<std::string>>;

  struct Outcome {
    size_t changedFiles = 0;
    std::string keptIn; ///< The folder with the files that were replaced. Empty when none was.
  };

  /// Whenever this stops, by an error, a kill or a power cut, a reader finds either all old contents or all new.
  Outcome apply(Changes changes);

private:
  void prepare(const Changes& changes) const;
  void divert(const std::string& name) const;
  void pointAt(const std::filesystem::path& target, const std::filesystem::path& link) const;
  std::string settle() const;
  void restoreFile(const std::filesystem::path& name) const;
  std::string keepOldFiles() const;

  std::filesystem::path root_, state_, change_;
  workflow::Draft draft_;
};

} // namespace drywave::package
