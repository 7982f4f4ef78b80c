#pragma once

#include "ir/region.h"

#include <llvm/IR/IRBuilder.h>

namespace drywave::engine {

/// A primitive lane-wise operation on scalars or on vectors. Floats come and go as integers of their width.
llvm::Value* emitArithmetic(llvm::IRBuilder<>& builder, const ir::Node& node, llvm::ArrayRef<llvm::Value*> operands);

} // namespace drywave::engine
