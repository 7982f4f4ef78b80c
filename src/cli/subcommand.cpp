#include "cli/subcommand.h"

namespace drywave::cli {

std::vector<SubcommandInfo>& allSubcommands() {
  static std::vector<SubcommandInfo> subcommands;
  return subcommands;
}

} // namespace drywave::cli
