// Lets a test work as a user does: write some files, call the real command, look at what came out.
#pragma once

#include "support/file.h"
#include "support/process.h"

#include <iosfwd>

namespace drywave::harness {

/// The absolute path of a file of the checkout, such as "examples/matmul.hip".
std::string projectFile(std::string_view path);

/// The cache that tests use instead of the user's. It is in the build tree, so a second run compiles nothing.
std::string testCacheFolder();

struct Outcome {
  int status = 0;
  std::string output;
  std::string errors;
};

/// Prints the status and both streams, to explain a failed expectation: `EXPECT_EQ(outcome.status, 0) << outcome`.
std::ostream& operator<<(std::ostream& stream, const Outcome& outcome);

/// A temporary folder in which commands run. The user's DRYWAVE_* variables and ROCM_PATH do not reach them.
class Workspace {
public:
  Workspace();

  std::string path(std::string_view name) const { return folder_ / name; }
  /// Creates the file and the folders above it, and returns its absolute path.
  std::string write(std::string_view name, std::string_view contents) const;
  std::string write(std::string_view name, ByteView contents) const { return write(name, asText(contents)); }
  std::string read(std::string_view name) const { return readTextFile(path(name)); }
  bool has(std::string_view name) const { return isFile(path(name)); }

  void setVariable(const std::string& name, std::string value) { environment_[name] = std::move(value); }

  Outcome drywave(std::vector<std::string> arguments) const;
  /// Runs any program; the first argument names it.
  Outcome run(std::vector<std::string> arguments) const;
  /// What `run` would start, for a test that needs the live process.
  Command command(std::vector<std::string> arguments) const;

private:
  TemporaryFolder folder_;
  std::map<std::string, std::optional<std::string>> environment_;
};

} // namespace drywave::harness
