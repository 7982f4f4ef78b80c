// All subcommands together, for help, the manual and completion.
#pragma once

#include "cli/subcommand.h"

#include <algorithm>

namespace drywave::cli {

constexpr std::string_view tagline = "builds and runs AMD GPU kernels on machines that have no AMD GPU";

/// By name. A name of two words, such as "toolchain list", belongs to the group that its first word names.
inline std::vector<SubcommandInfo> subcommandsIn(const std::string& group = {}) {
  std::vector<SubcommandInfo> subcommands = allSubcommands();
  std::erase_if(subcommands, [&](auto& info) { return !group.empty() && !info.name.starts_with(group + ' '); });
  std::ranges::sort(subcommands, {}, &SubcommandInfo::name);
  return subcommands;
}

inline bool isGroup(const std::string& word) { return !word.empty() && !subcommandsIn(word).empty(); }

/// A subcommand with the options that it declares, whose handlers point into it.
struct Declared {
  explicit Declared(const SubcommandInfo& info) : subcommand(info.create()) { subcommand->declare(options); }

  std::unique_ptr<Subcommand> subcommand;
  Options options;
};

} // namespace drywave::cli
