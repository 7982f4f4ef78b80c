// What `pack` writes and `install` reads. docs/formats.md describes the archive.
#pragma once

#include "workflow/build_info.h"
#include "workflow/store.h"

namespace drywave::package {

using workflow::BuildInfo;
using workflow::Files;
using workflow::Strings;

struct PackedCandidate {
  std::string name;     ///< Of its folder.
  std::string standing; ///< When it was packed: "passed", "pending", "failed" or "changed".
  Strings omitted;      ///< The modules that were left out as not redistributable.
  Files files;
  BuildInfo info; ///< From `files`.

  bool passed() const { return standing == "passed"; }
  /// The target, with `_` for each colon.
  std::string targetFolder() const;
  /// Whether that one of `files` is a sidecar.
  bool isSidecar(const std::string& file) const;

  /// Holds the files against build-info.json and the record, and each code object against the target.
  void check() const;
};

struct Package {
  static constexpr unsigned formatVersion = 1;
  static constexpr std::string_view indexName = "package.json";

  std::string drywaveVersion;
  bool allowUnverified = false;
  std::vector<PackedCandidate> candidates;

  /// Checks all that can be checked, and the archive's own hash if `checksumFileOf(path)` exists.
  static Package read(const std::string& path);
  /// Writes the archive and its checksum file, and returns its SHA-256.
  std::string write(const std::string& path) const;

private:
  std::string index() const;
  /// Moves the members that the index lists into the candidates.
  static Package fromIndex(const std::string& index, Files& members);
};

inline std::string checksumFileOf(const std::string& archive) { return archive + ".sha256"; }
/// As `sha256sum --check` reads it.
void writeChecksumFile(const std::string& archive, const std::string& sha256);

} // namespace drywave::package
