// The tools that need nothing but the code. They look at every path, whether or not any input takes it.
#pragma once

#include "check/code/functions.h"

#include <set>

namespace drywave::check {

inline constexpr ToolSet codeTools{Tool::Wait, Tool::Hazard};

std::vector<Finding> findMissingWaits(const Functions& functions);
std::vector<Finding> findMissingWaitStates(const Functions& functions);

struct CodeFindings {
  std::vector<Finding> findings;
  std::set<uint64_t> reached; ///< The entries of the functions that were checked.
  bool callsIndirectly = false;
};

/// Applies those of `tools` that are code tools to a function and to what it is known to call.
CodeFindings checkFunction(const object::CodeObject& code, const object::Function& function, ToolSet tools);

} // namespace drywave::check
