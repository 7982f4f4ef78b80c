// The float operations that gfx11 and gfx12 have an instruction for, and a CPU has not.
#pragma once

#include "engine/lane/backend.h"

namespace drywave::rewrite {

/// For lane::Preparation::isNative.
bool isNativeFloat(const ir::Node& node);

/// For lane::Backend::arithmetic.
llvm::Value* computeNatively(engine::lane::Builder& builder, const ir::Region& region, const ir::Node& node,
                             llvm::ArrayRef<llvm::Value*> operands);

} // namespace drywave::rewrite
