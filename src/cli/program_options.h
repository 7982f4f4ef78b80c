// What the commands that run a whole program have in common.
#pragma once

#include "cli/shared_options.h"
#include "support/process.h"

namespace drywave::cli {

struct ProgramOptions {
  RunOptions run;
  CompileOptions compile;
  std::vector<std::string> arguments;
  std::string reportFile;
  std::string devices, memory; ///< As the user wrote them. Empty for the defaults.

  bool translate = false;

  void declare(Options& options);

  /// Compiles the sources, if there are any. `subcommand` is for the errors.
  Command command(std::string_view subcommand);
};

} // namespace drywave::cli
