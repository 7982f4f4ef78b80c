#pragma once

#include "check/suppressions.h"
#include "check/tools.h"
#include "object/kernel.h"

#include <map>

namespace drywave::check {

struct Options {
  ToolSet tools = ToolSet::all();
  bool leaks = false;                   ///< `memory` also reports what is never freed.
  std::optional<uint64_t> scheduleSeed; ///< Chooses another order of waves, the same in every run.
  std::vector<std::string> kernels;     ///< Mangled or plain names, or patterns with * and ?. Empty for all kernels.
  Suppressions suppressions;

  /// Whether the kernel passes the filter. The others run, but nothing is reported of them.
  bool chooses(std::string_view mangledName) const;

  /// The same choices as DRYWAVE_CHECK* variables, for the runtime inside another process.
  std::map<std::string, std::optional<std::string>> environment() const;
  /// Empty unless DRYWAVE_CHECK is set.
  static std::optional<Options> fromEnvironment();
};

} // namespace drywave::check
