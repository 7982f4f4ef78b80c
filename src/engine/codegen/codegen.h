// Turns a plan into machine code for the host. This runs in the helper process, never in the user's.
#pragma once

#include "engine/core/plan.h"
#include "support/bytes.h"

#include <string>

namespace drywave::engine::codegen {

/// The one function that a generated object defines: `Status (Wave*, const Call* planCalls)`. The object refers to
/// nothing outside itself but the C library and the compiler's runtime.
inline constexpr std::string_view entrySymbol = "drywave_region";

/// A processor as LLVM names it.
struct Cpu {
  std::string name, features;
};

/// A relocatable ELF object.
Bytes generateObject(const Plan& plan, const Cpu& cpu);

} // namespace drywave::engine::codegen
