// The outcome of a whole check.
#pragma once

#include "check/finding.h"

namespace drywave::check {

class Collector;

/// The kind of a possible finding which says that some code could not be followed.
inline constexpr std::string_view uncheckedCode = "unchecked-code";

enum class Verdict : uint8_t {
  Clean,
  Failed,    ///< There is a finding that is more than possible, or a fault.
  Unchecked, ///< Nothing was checked; or, of a file, not all that was asked for.
};

struct Report {
  ToolSet tools;
  bool isStatic = false; ///< It is of a file, and nothing ran.
  uint64_t launches = 0, checkedLaunches = 0;
  uint64_t kernels = 0,
           functions = 0; ///< Those of a file that were checked. Functions count unless a kernel calls them.
  std::vector<Finding> findings;
  uint64_t suppressed = 0;
  std::vector<std::string> faults;    ///< As `device::Fault::json` gives them.
  std::vector<std::string> omissions; ///< The code objects that could not be read, and why.

  /// Sets `findings` and `suppressed`.
  void take(const Collector& collector);

  size_t certain() const;
  Verdict verdict() const;

  /// Lines for the end of a run. The last says how much was checked and found.
  std::vector<std::string> summary() const;
  /// An object, on one line.
  std::string json() const;
  /// A log in SARIF 2.1.0, with paths relative to the current folder where they lie in it.
  std::string sarif(std::string_view drywaveVersion) const;
};

} // namespace drywave::check
