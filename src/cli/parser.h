#pragma once

#include "cli/subcommand.h"

namespace drywave::cli {

/// Hands the arguments to the options of the subcommand that they name, and returns it ready to run.
/// Returns null after printing help or the version. Bad usage is an invalid-input error.
std::unique_ptr<Subcommand> parseCommandLine(std::vector<std::string> arguments);

} // namespace drywave::cli
