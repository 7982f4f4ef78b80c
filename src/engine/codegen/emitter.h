// The parts of the code generator, and what they share. Only this folder includes it.
#pragma once

#include "engine/arithmetic/arithmetic.h"
#include "engine/core/plan.h"

#include <llvm/IR/IRBuilder.h>

namespace drywave::engine::codegen {

using Builder = llvm::IRBuilder<>;
using Conditions = llvm::SmallVector<llvm::Value*, 8>;

/// The function that is being written, and its view of the wave.
class Emitter {
public:
  Emitter(const Plan& plan, llvm::Function& function);

  const Plan& plan;
  const ir::Region& region;
  Builder builder;

  llvm::BasicBlock* newBlock();
  llvm::Type* typeOf(ir::Type type) { return builder.getIntNTy(bitsOf(type)); }

  llvm::Value* pointerTo(llvm::Value* base, uint64_t offset);
  llvm::Value* inFrame(const Place& place) { return pointerTo(frame_, place.bits); }
  llvm::Value* inWave(size_t offset) { return pointerTo(wave_, offset); }
  llvm::Value* input(ir::Input which);

  /// A uniform value: from a host register if this block has computed it, else from the frame.
  llvm::Value* uniform(ir::Value value);
  llvm::Value* readUniform(const Place& place);
  void writeUniform(const Place& place, llvm::Value* bits);
  /// Keeps a uniform result at hand for the rest of the block, and in the frame if it is needed later.
  void define(ir::Value value, llvm::Value* bits);
  void startBlock(llvm::BasicBlock* block);

  /// Calls the node's service, which leaves its results in the frame.
  void callService(ir::Value value);
  /// Takes the likely path if all the conditions hold, and continues after both.
  void either(llvm::ArrayRef<llvm::Value*> conditions, llvm::function_ref<void()> likely,
              llvm::function_ref<void()> unlikely);
  void finish(Status status) { builder.CreateRet(builder.getInt32(static_cast<uint32_t>(status))); }

private:
  llvm::Function& function_;
  llvm::Value *wave_, *calls_, *frame_;
  llvm::BasicBlock* stopped_;
  llvm::DenseMap<ir::Value, llvm::Value*> computed_;
};

/// A phase's accesses, whose bounds are checked together so that strips can reach memory directly.
class DirectAccesses {
public:
  /// Emits the checks.
  DirectAccesses(Emitter& emitter, const Phase& phase);

  /// What has to hold.
  llvm::ArrayRef<llvm::Value*> conditions() const { return conditions_; }

  /// A strip's first lane reaches `origin + (index << shift) + offset`.
  struct Address {
    llvm::Value* origin = nullptr;
    int64_t offset = 0;
  };
  const Address* find(ir::Value access) const;

private:
  Conditions conditions_;
  llvm::DenseMap<ir::Value, Address> addresses_;
};

void emitUniformLoad(Emitter& emitter, ir::Value load);

/// Emits all of a phase but its serial part.
void emitStrips(Emitter& emitter, const Phase& phase);

/// Fills in `function`, whose type is that of `entrySymbol`.
void emitRegion(const Plan& plan, llvm::Function& function);

} // namespace drywave::engine::codegen
