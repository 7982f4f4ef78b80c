// The folder in which runs are kept, to be compared now, merged from shards, or used again. Each file is named after
// a hash and appears whole, so any number of processes may share the folder, and two folders merge by being copied.
#pragma once

#include "verify/run.h"

namespace drywave::verify {

/// The folder cannot be written or is damaged. This is no `Error`, so that it is never taken for a candidate's fault.
class ResultsFailure : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

class Results {
public:
  /// All of them are read, and the first is written.
  explicit Results(Strings folders);

  /// Returns the hash by which `get` finds them.
  std::string put(ByteView contents) const;
  Bytes get(const std::string& hash, uint64_t bytes) const;

  void keep(const std::string& key, const Run& run) const;
  /// Empty unless the run and all of its outputs are there.
  std::optional<Run> find(const std::string& key) const;

  /// Returns the file's path.
  std::string keepPicture(const std::string& name, ByteView png) const;

  /// Removes what nothing has used for two weeks.
  void prune() const;

private:
  /// Empty when no folder has it. Finding a file counts as using it.
  std::string locate(const std::string& name) const;

  Strings folders_;
};

/// The name as one harmless part of a path. Different names stay different.
std::string asFileName(std::string_view name);

} // namespace drywave::verify
