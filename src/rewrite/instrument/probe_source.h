#pragma once

#include "object/code_object.h"
#include "toolchain/compile.h"

namespace drywave::rewrite {

/// What `compileProbe` calls the function to put at each site.
inline constexpr std::string_view compiledProbe = "drywave_probe";

/// Compiles the function of this name in a HIP source, so that it fits the kernels of `code`. `request` has the user's
/// options.
toolchain::CachedBuild compileProbe(const toolchain::Toolchain& toolchain, toolchain::CompileRequest request,
                                    const std::string& source, const std::string& function,
                                    const object::CodeObject& code);

} // namespace drywave::rewrite
