#include "engine/codegen/emitter.h"

#include <llvm/IR/MDBuilder.h>

namespace drywave::engine::codegen {

Emitter::Emitter(const Plan& plan, llvm::Function& function)
    : plan(plan), region(plan.region), builder(function.getContext()), function_(function), wave_(function.getArg(0)),
      calls_(function.getArg(1)) {
  llvm::BasicBlock* entry = newBlock();
  stopped_ = newBlock();
  builder.SetInsertPoint(stopped_);
  finish(Status::Stopped);
  builder.SetInsertPoint(entry);
  frame_ = builder.CreateLoad(builder.getPtrTy(), inWave(offsetof(Wave, frame)));
}

llvm::BasicBlock* Emitter::newBlock() { return llvm::BasicBlock::Create(builder.getContext(), "", &function_); }

llvm::Value* Emitter::pointerTo(llvm::Value* base, uint64_t offset) {
  return offset == 0 ? base : builder.CreatePtrAdd(base, builder.getInt64(offset));
}

llvm::Value* Emitter::input(ir::Input which) {
  return builder.CreateLoad(builder.getInt64Ty(), inWave(offsetof(Wave, inputs) + 8 * static_cast<size_t>(which)));
}

llvm::Value* Emitter::uniform(ir::Value value) {
  llvm::Value* known = computed_.lookup(value);
  return known ? known : readUniform(plan.places[value]);
}

llvm::Value* Emitter::readUniform(const Place& place) {
  if (place.kind == Place::Kind::Constant)
    return llvm::ConstantInt::get(typeOf(place.type), place.bits);
  llvm::Type* stored = place.type == ir::Type::B1 ? builder.getInt32Ty() : typeOf(place.type);
  return builder.CreateTrunc(builder.CreateLoad(stored, inFrame(place)), typeOf(place.type));
}

void Emitter::writeUniform(const Place& place, llvm::Value* bits) {
  builder.CreateStore(builder.CreateZExt(bits, builder.getInt64Ty()), inFrame(place));
}

void Emitter::define(ir::Value value, llvm::Value* bits) {
  computed_[value] = bits;
  if (plan.escapes[value])
    writeUniform(plan.places[value], bits);
}

void Emitter::startBlock(llvm::BasicBlock* block) {
  builder.SetInsertPoint(block);
  computed_.clear();
}

void Emitter::callService(ir::Value value) {
  for (ir::Value operand : region[value].operands)
    if (llvm::Value* bits = computed_.lookup(operand); bits && !plan.escapes[operand])
      writeUniform(plan.places[operand], bits);
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Value* call = pointerTo(calls_, plan.callOf[value] * sizeof(Call));
  llvm::Value* service = builder.CreateLoad(pointer, pointerTo(call, offsetof(Call, service)));
  llvm::Value* succeeded = builder.CreateCall(llvm::FunctionType::get(builder.getInt8Ty(), {pointer, pointer}, false),
                                              service, {wave_, call});
  if (!isAccess(region[value].op) && region[value].op != ir::Op::StopIf)
    return;
  llvm::BasicBlock* next = newBlock();
  builder.CreateCondBr(builder.CreateIsNotNull(succeeded), next, stopped_,
                       llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
  builder.SetInsertPoint(next);
}

void Emitter::either(llvm::ArrayRef<llvm::Value*> conditions, llvm::function_ref<void()> likely,
                     llvm::function_ref<void()> unlikely) {
  llvm::BasicBlock *first = newBlock(), *second = newBlock(), *after = newBlock();
  llvm::Value* all = nullptr;
  for (llvm::Value* condition : conditions)
    if (condition != builder.getTrue())
      all = all ? builder.CreateAnd(all, condition) : condition;
  builder.CreateCondBr(all ? all : builder.getTrue(), first, second,
                       llvm::MDBuilder(builder.getContext()).createLikelyBranchWeights());
  for (auto [block, emit] : {std::pair{first, likely}, {second, unlikely}}) {
    builder.SetInsertPoint(block);
    emit();
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
}

} // namespace drywave::engine::codegen
