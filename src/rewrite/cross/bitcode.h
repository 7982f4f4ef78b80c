// A lifted kernel as LLVM bitcode for gfx11 or gfx12.
#pragma once

#include "ir/region.h"
#include "object/kernel.h"
#include "target/target.h"

namespace drywave::rewrite {

/// The one symbol that the bitcode leaves undefined: address zero of the original image.
inline constexpr std::string_view imageSymbol = "image";

/// Takes what lift::liftProgram made of `kernel`, and returns what is left for `bitcodeOf` to emit.
ir::Region prepareForAmdgpu(ir::Region region, const target::Target& destination);

/// A module with one kernel, to compile for the wave size of `kernel`. It reads the same arguments and the same LDS,
/// but declares neither. Nor does it count the scratch of a kernel whose stack is dynamic, which lies above its own.
std::string bitcodeOf(const ir::Region& region, const object::Kernel& kernel, const target::Target& destination);

} // namespace drywave::rewrite
