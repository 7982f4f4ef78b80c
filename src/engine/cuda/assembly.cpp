#include "engine/cuda/assembly.h"

#include <llvm/ADT/StringExtras.h>

namespace drywave::engine::cuda {
namespace {

const char* constraintFor(const llvm::Type* type) {
  if (type->isFloatingPointTy())
    return type->isFloatTy() ? "f" : "d";
  return type->isIntegerTy(1) ? "b" : type->isIntegerTy(32) ? "r" : "l";
}

} // namespace

llvm::CallInst* assemble(lane::Builder& builder, std::string_view text, llvm::Type* result,
                         llvm::ArrayRef<llvm::Value*> operands, Behaviour behaviour) {
  const bool orders = behaviour == Behaviour::Ordering;
  llvm::SmallVector<std::string> constraints;
  llvm::SmallVector<llvm::Type*> types;
  if (!result->isVoidTy())
    constraints.push_back(fmt::format("={}", constraintFor(result)));
  for (const llvm::Value* operand : operands) {
    types.push_back(operand->getType());
    constraints.emplace_back(constraintFor(types.back()));
  }
  if (orders)
    constraints.emplace_back("~{memory}");

  llvm::CallInst* call = builder.CreateCall(
      llvm::InlineAsm::get(llvm::FunctionType::get(result, types, false), text, llvm::join(constraints, ","), orders),
      operands);
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
  if (!orders)
    call->setDoesNotAccessMemory();
  if (behaviour != Behaviour::Pure)
    call->setConvergent();
  return call;
}

} // namespace drywave::engine::cuda
