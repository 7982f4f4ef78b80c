// The parts of a memory access that are the same on every GPU.
#pragma once

#include "engine/lane/backend.h"

namespace drywave::engine::lane {

using Values = llvm::SmallVector<llvm::Value*, 4>;

/// Emits both sides of a branch, and joins the values that they give. A constant condition leaves out the other side.
Values choose(Builder& builder, llvm::Value* condition, llvm::function_ref<Values()> then,
              llvm::function_ref<Values()> otherwise, bool likely = false);

/// What a lane gets from an access that does not happen.
Values zeroResults(Builder& builder, const Transfer& transfer);

/// Does all of a lane's access at `pointer`, if `condition` holds. It looks at neither `active` nor `room`.
Values accessIf(Builder& builder, llvm::Value* condition, const Transfer& transfer, const Transfer::Lane& lane,
                llvm::Value* pointer, unsigned alignment);

/// Does as much of an active lane's access as it has room for.
Values accessWithinRoom(Builder& builder, const Transfer& transfer, const Transfer::Lane& lane, llvm::Value* pointer,
                        unsigned alignment);

/// LLVM's name for the scope on the target of the builder's module.
llvm::SyncScope::ID syncScopeOf(Builder& builder, ir::Scope scope);

} // namespace drywave::engine::lane
