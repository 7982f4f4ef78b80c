// PTX that LLVM should take as it is.
#pragma once

#include "engine/lane/backend.h"

#include <llvm/IR/InlineAsm.h>

namespace drywave::engine::cuda {

enum class Behaviour : uint8_t {
  Pure,
  Collective, ///< Pure, but the whole warp takes part.
  Ordering,   ///< It stays in its place among the accesses.
};

/// `$0` is the result, unless that is void, and the operands follow.
llvm::CallInst* assemble(lane::Builder& builder, std::string_view text, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> operands, Behaviour behaviour = Behaviour::Pure);

} // namespace drywave::engine::cuda
