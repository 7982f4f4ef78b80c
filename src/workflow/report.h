// What one run of a build did. It is printed by --json, and kept as the output folder's latest-build.json.
#pragma once

#include "workflow/build_info.h"

namespace drywave::workflow {

struct CandidateReport {
  enum class Status : uint8_t { Built, UpToDate, Failed };

  std::string architecture;
  std::vector<std::pair<std::string, std::string>> variant;
  bool isControl = false;
  Status status = Status::Failed;
  std::string name;   ///< TARGET-VALUES-HASH; one that failed has no hash.
  std::string folder; ///< The candidate, or the logs of one that failed. Empty when those could not be kept.
  Strings problems;
  std::string warnings;
};

struct BuildReport {
  static constexpr unsigned formatVersion = 1;

  std::vector<CandidateReport> candidates;

  size_t count(CandidateReport::Status status) const;

  std::string json() const;
  /// The text of latest-build.json. `recipe` is relative to the output folder.
  std::string record(const std::string& recipe) const;
};

/// "built", "up-to-date" or "failed".
std::string_view nameOf(CandidateReport::Status status);

} // namespace drywave::workflow
