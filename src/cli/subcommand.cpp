#include "cli/subcommand.h"

#include "support/words.h"

namespace drywave::cli {

void warn(const std::string& warning) { fmt::print(stderr, "drywave: warning: {}\n", printable(warning)); }

std::vector<SubcommandInfo>& allSubcommands() {
  static std::vector<SubcommandInfo> subcommands;
  return subcommands;
}

} // namespace drywave::cli
