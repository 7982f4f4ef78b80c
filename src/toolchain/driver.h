// Runs the compiler for the steps of one request. Steps may run side by side.
#pragma once

#include "support/file.h"
#include "toolchain/compile.h"
#include "toolchain/source.h"

#include <functional>
#include <mutex>
#include <set>

namespace drywave::toolchain {

using Arguments = std::vector<std::string>;

inline Arguments& operator+=(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}
inline Arguments operator+(Arguments arguments, const Arguments& more) { return std::move(arguments += more); }

/// Calls `step` with each index below `count`, a call for each core at a time, and returns the results in order.
Arguments inParallel(size_t count, const std::function<std::string(size_t)>& step);

class Driver {
public:
  /// With a `workingFolder`, paths are relative to it and the compiler's clock stands at zero, so that the results
  /// depend on neither place nor time.
  Driver(const Toolchain& toolchain, const CompileRequest& request, std::string workingFolder = {})
      : toolchain_(toolchain), request_(request), workingFolder_(std::move(workingFolder)) {}

  const Toolchain& toolchain() const { return toolchain_; }
  const CompileRequest& request() const { return request_; }
  bool hasFlag(std::string_view flag) const;
  /// How this process reaches a path that the compiler is given.
  std::string locate(const std::string& path) const;
  /// Has later steps add attributes to functions; each row is "FUNCTION,ATTRIBUTE=VALUE".
  void forceAttributes(std::string_view rows);

  // Each step returns the path of its output, which lasts as long as the driver, or throws a `BuildFailure`.

  /// `mode` says for what and how far to compile; the language's own needs and the user's flags are added to it.
  /// A `translation` of the source is compiled in its place.
  std::string compile(const Source& source, const Arguments& mode, std::string_view translation = {});
  std::string link(const Arguments& arguments, bool forHost);
  /// Runs a program that came with the compiler; `outputOption` is joined to the output's path.
  std::string runTool(const std::string& name, const Arguments& arguments, const std::string& outputOption);
  /// Runs the compiler on generated text, with none of the user's flags.
  std::string compileText(std::string_view text, const Arguments& mode);
  /// Takes the text as a step's output.
  std::string keep(std::string_view text);

  /// Counts a file among those that the result was made from.
  void noteRead(const std::string& path);
  Arguments deviceLibraryArguments(const Source& source) const;

  /// Reads the last step's output, and adds what all steps printed and read.
  Compiled finish(const std::string& output) const;

private:
  Arguments languageArguments(const Source& source) const;
  Arguments hipArguments(const Source& source) const;
  std::string newOutput();
  std::string runCompiler(const Arguments& arguments, std::string_view task, std::string_view input = {});
  void run(const Arguments& arguments, std::string_view task, const std::string& output, std::string_view input);

  const Toolchain& toolchain_;
  const CompileRequest& request_;
  std::string workingFolder_;
  Arguments attributeArguments_;
  TemporaryFolder folder_;
  mutable std::mutex mutex_;
  unsigned outputs_ = 0;
  std::set<std::string> warnings_;
  std::set<std::string> filesRead_;
};

} // namespace drywave::toolchain
