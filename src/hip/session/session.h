// How the runtimes in all of a program's processes report to the launcher that started it.
//
// They share a file, named in DRYWAVE_SESSION. It begins with counters, which every process maps and adds to, and goes
// on with events, each appended in one write. Nothing waits for an exit, so a process that is killed loses nothing.
#pragma once

#include "support/file.h"

#include <atomic>
#include <vector>

namespace drywave::hip {

struct Counters {
  std::atomic<uint64_t> launches, workgroups, waves, interpretedRuns, compiledRuns, kernelNanoseconds, checkedLaunches,
      cudaLaunches;
};

struct Incident {
  enum class Kind : char {
    Fault = 'F',           ///< `text` is JSON, as for the next two.
    UnsupportedCode = 'I', ///< An instruction.
    Interruption = 'S',
    UnsupportedCall = 'C', ///< `text` names it.
    Failure = 'X',         ///< Queued work failed for a reason other than its kernel.
    Refusal = 'R',         ///< A call returned an error that the user was told more about.
    NoCode = 'N',          ///< A program needed its own kernels or variables, and has none for the target.
    Finding = 'D',         ///< `text` is a record of a `check::Collector`.
    ProbeResults = 'P',    ///< Of one instrumented module, as JSON.
  };

  Kind kind;
  std::string text;
};

class Session {
public:
  static constexpr const char* variable = "DRYWAVE_SESSION";

  /// Creates the file, for a launcher.
  static void create(const std::string& path);

  /// With an empty path, or one whose launcher has gone, reports go nowhere.
  explicit Session(std::string path);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Counters& counters() const { return *counters_; }
  void add(const Incident& incident) const;
  std::vector<Incident> incidents() const;

private:
  std::string path_;
  Counters unshared_;
  Counters* counters_ = &unshared_;
};

} // namespace drywave::hip
