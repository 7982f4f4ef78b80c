// Float operations in which an NVIDIA GPU differs from a CPU.
#pragma once

#include "engine/lane/backend.h"

namespace drywave::engine::cuda {

/// For lane::Preparation::isNative.
bool isNativeFloat(const ir::Node& node, bool approximates);

llvm::Value* emitFloat(lane::Builder& builder, const ir::Node& node, llvm::ArrayRef<llvm::Value*> operands,
                       bool approximates);

} // namespace drywave::engine::cuda
