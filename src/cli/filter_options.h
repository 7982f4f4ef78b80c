#pragma once

#include "cli/options.h"
#include "inspect/item.h"

namespace drywave::cli {

/// --arch and --kernel, for the commands that work on a part of a file.
inline void declareFilter(Options& options, inspect::Filter& filter) {
  options
      .value("--arch", "TARGET[,...]", "Only the code for these targets (default: all)", appendEachTo(filter.targets))
      .repeatable();
  options.value("--kernel", "NAME", "Only this kernel, by its mangled or plain name", appendTo(filter.kernels))
      .repeatable();
}

} // namespace drywave::cli
