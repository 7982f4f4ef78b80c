// What `check` and `launch --check` have in common.
#pragma once

#include "check/options.h"
#include "check/report.h"
#include "cli/exit_status.h"
#include "cli/options.h"

namespace drywave::cli {

class CheckOptions {
public:
  /// All but the choice of tools and kernels, which the commands name differently.
  void declare(Options& options);
  /// Whether the user gave any of those.
  bool wereGiven() const { return given_; }

  /// Prints the summary and writes the SARIF log. Returns the exit status, which without the check would be `status`.
  int conclude(const check::Report& report, int status) const;

  check::Options chosen;

private:
  ValueHandler noting(ValueHandler handler);

  bool given_ = false;
  std::string sarifFile_;
  int errorExitCode_ = KernelFault;
};

} // namespace drywave::cli
