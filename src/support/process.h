#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace drywave {

/// A program to start. No shell is involved, so arguments need no quoting.
struct Command {
  /// The program, then its arguments. A name without a slash is looked up in PATH.
  std::vector<std::string> arguments;
  /// Changes to this process's environment. A variable without a value is removed.
  std::map<std::string, std::optional<std::string>> environment;
  /// Empty for the current folder.
  std::string workingFolder;

  /// The arguments as one would type them, for messages.
  std::string toString() const;
};

struct ExitStatus {
  int code = 0;   ///< As a shell reports it: 128 plus the signal's number when a signal ended the process.
  int signal = 0; ///< The signal that ended the process, if any.

  bool succeeded() const { return code == 0; }
};

/// The descriptors that become a child's standard streams. A negative one leaves the stream as it is here.
struct StandardStreams {
  int input = -1, output = -1, errors = -1;
};

/// A running child. It is started without `fork`, so any thread of any host program may start one.
class Process {
public:
  /// Throws an invalid-input error when the program cannot be started.
  explicit Process(const Command& command, StandardStreams streams = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  /// Kills the child unless it has been waited for.
  ~Process();

  int id() const { return id_; }
  void sendSignal(int signal) const;

  /// A host program that reaps or ignores every child takes the status away, which then reads as success.
  /// Code that runs inside other programs should therefore also check what the child produced.
  ExitStatus wait();

private:
  int id_ = 0;
  std::optional<ExitStatus> status_;
};

struct ProcessResult {
  ExitStatus status;
  std::string output;
  std::string errors;
};

/// Runs the command to its end with `input` as its standard input, and captures what it prints.
ProcessResult runProcess(const Command& command, std::string_view input = {});

/// The path of the first program of that name in PATH.
std::optional<std::string> findProgram(std::string_view name);

/// The variable's value, unless it is unset or empty.
std::optional<std::string> environmentVariable(const char* name);

} // namespace drywave
