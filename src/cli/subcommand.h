// A subcommand is one file: a class derived from `Subcommand`, and a `Registration` that describes it.
#pragma once

#include "cli/exit_status.h"
#include "cli/options.h"

#include <memory>
#include <string_view>

namespace drywave::cli {

class Subcommand {
public:
  virtual ~Subcommand() = default;

  virtual void declare(Options& options) = 0;
  /// Returns the exit status. An `Error` that leaves this function is printed and becomes the status of its kind.
  virtual int run() = 0;
};

/// On standard error.
void warn(const std::string& warning);

struct SubcommandInfo {
  std::string_view name;
  std::string_view summary;
  std::string_view example; ///< One command a line.
  std::unique_ptr<Subcommand> (*create)() = nullptr;
};

std::vector<SubcommandInfo>& allSubcommands();

template <typename T>
struct Registration {
  explicit Registration(SubcommandInfo info) {
    info.create = []() -> std::unique_ptr<Subcommand> { return std::make_unique<T>(); };
    allSubcommands().push_back(info);
  }
};

} // namespace drywave::cli
