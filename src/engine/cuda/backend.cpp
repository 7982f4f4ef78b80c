#include "engine/cuda/backend.h"

#include "engine/cuda/assembly.h"
#include "engine/cuda/floats.h"
#include "engine/cuda/tensor_cores.h"

#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace drywave::engine::cuda {
namespace {

using ir::Input;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

/// A warp looks whether it is to halt once in this many jumps back.
constexpr uint32_t iterationsBetweenLooks = 4096;

} // namespace

Backend::Backend(lane::Builder& builder, const ir::Region& region, const Settings& settings)
    : lane::Backend(builder, cuda::warpSize), settings(settings), origins(findOrigins(region, settings)),
      thread_(builder.CreateAnd(builder.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_tid_x, {}), warpSize - 1)),
      iterations_(builder.CreateAlloca(builder.getInt32Ty())) {
  builder.CreateStore(builder.getInt32(0), iterations_);
  for (ir::Value value = 0; value < region.size(); ++value)
    if (isPinned(region[value].op))
      numbers_[&region[value]] = value;

  auto* shared =
      new llvm::GlobalVariable(llvm::ArrayType::get(builder.getInt8Ty(), 0), false, llvm::GlobalValue::ExternalLinkage,
                               nullptr, "lds", llvm::GlobalValue::NotThreadLocal, sharedSpace);
  builder.GetInsertBlock()->getModule()->insertGlobalVariable(shared);
  shared->setAlignment(llvm::Align(16));
  lds = shared;
  const uint64_t scratchBytes = llvm::alignTo(settings.scratchBytes, 16) * (region.waveSize / warpSize);
  llvm::AllocaInst* local = builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), scratchBytes));
  local->setAlignment(llvm::Align(16));
  scratch = local;
}

Value* Backend::parameter(size_t offset) {
  return builder.CreateExtractValue(builder.GetInsertBlock()->getParent()->getArg(0), offset / sizeof(uint64_t));
}

Value* Backend::call(llvm::StringRef routine, llvm::ArrayRef<Value*> arguments) {
  return builder.CreateCall(builder.GetInsertBlock()->getModule()->getFunction(routine), arguments);
}

Value* Backend::input(Input which) {
  auto workgroup = [&](size_t axis, intrinsic::ID id) {
    Value* first = parameter(offsetof(Parameters, firstWorkgroup) + axis * sizeof(uint64_t));
    Value* own = builder.CreateAdd(builder.CreateTrunc(first, builder.getInt32Ty()), builder.CreateIntrinsic(id, {}));
    return builder.CreateZExt(own, builder.getInt64Ty());
  };
  switch (which) {
  case Input::ImageAddress:
    return parameter(offsetof(Parameters, image));
  case Input::DispatchId:
    return parameter(offsetof(Parameters, dispatchId));
  case Input::WorkgroupX:
    return workgroup(0, intrinsic::nvvm_read_ptx_sreg_ctaid_x);
  case Input::WorkgroupY:
    return workgroup(1, intrinsic::nvvm_read_ptx_sreg_ctaid_y);
  case Input::WorkgroupZ:
    return workgroup(2, intrinsic::nvvm_read_ptx_sreg_ctaid_z);
  case Input::WaveIndex: { // The shuffle tells the card's compiler that it is uniform, and so are the branches on it.
    Value* warp = builder.CreateLShr(builder.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_tid_x, {}), 5);
    return builder.CreateZExt(broadcast(warp, builder.getInt32(0)), builder.getInt64Ty());
  }
  default:
    throw std::logic_error("an input is left that prepareKernel should have replaced");
  }
}

Value* Backend::arithmetic(const ir::Node& node, llvm::ArrayRef<Value*> operands) {
  return isFloat(node.op) ? emitFloat(builder, node, operands, settings.approximates != 0) : nullptr;
}

Value* Backend::ballot(Value* condition) {
  return assemble(builder, "vote.sync.ballot.b32 $0, $1, -1;", builder.getInt32Ty(), condition, Behaviour::Collective);
}

Value* Backend::any(Value* condition) {
  if (llvm::isa<llvm::Constant>(condition))
    return condition;
  return assemble(builder, anyVote, builder.getInt1Ty(), condition, Behaviour::Collective);
}

Value* Backend::shuffle(Value* dword, Value* thread) {
  return assemble(builder, indexedShuffle, builder.getInt32Ty(), {dword, thread}, Behaviour::Collective);
}

llvm::SmallVector<lane::Lanes> Backend::multiply(const numerics::MatrixProduct& product,
                                                 llvm::ArrayRef<lane::Lanes> operands) {
  return multiplyOnTensorCores(builder, product, operands);
}

void Backend::order(std::string_view instruction) {
  assemble(builder, instruction, builder.getVoidTy(), {}, Behaviour::Ordering);
}

Value* Backend::clock() {
  Value* nanoseconds = builder.CreateIntrinsic(intrinsic::nvvm_read_ptx_sreg_globaltimer, {});
  auto dword = [&](unsigned position) {
    Value* own = builder.CreateTrunc(builder.CreateLShr(nanoseconds, position), builder.getInt32Ty());
    return builder.CreateShl(builder.CreateZExt(broadcast(own, builder.getInt32(0)), builder.getInt64Ty()), position);
  };
  Value* low = dword(0);
  return builder.CreateUDiv(builder.CreateOr(low, dword(32)), builder.getInt64(10));
}

void Backend::message(const ir::Node& node, Value* /*payload*/) {
  throw unsupported("the instruction at {:#x} calls the host", node.address);
}

void Backend::loop(const ir::Node& terminator) {
  Value* count = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), iterations_), builder.getInt32(1));
  builder.CreateStore(count, iterations_);
  auto look = [&] {
    keepLockstep(); // This also keeps a load on which the loop spins inside it.
    Value* flag = builder.CreateIntToPtr(parameter(offsetof(Parameters, control)), builder.getPtrTy(globalSpace));
    giveUpIf(builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), flag, true)),
             {numberOf(terminator), Site::Reason::Halted}, builder.getInt64(0));
    return lane::Values();
  };
  lane::choose(
      builder, builder.CreateIsNotNull(builder.CreateAnd(count, iterationsBetweenLooks - 1)),
      [] { return lane::Values(); }, look, true);
}

void Backend::stop(const ir::Node& node) {
  giveUpIf(builder.getTrue(), {numberOf(node), Site::Reason::Stopped}, builder.getInt64(0));
  builder.CreateRetVoid();
}

void Backend::giveUpIf(Value* condition, Site site, Value* address) {
  llvm::LLVMContext& context = builder.getContext();
  auto newBlock = [&] { return llvm::BasicBlock::Create(context, "", builder.GetInsertBlock()->getParent()); };
  llvm::BasicBlock *fails = newBlock(), *tells = newBlock(), *ends = newBlock(), *goesOn = newBlock();
  builder.CreateCondBr(any(condition), fails, goesOn, llvm::MDBuilder(context).createUnlikelyBranchWeights());
  builder.SetInsertPoint(fails);
  Value* lowest = builder.CreateBinaryIntrinsic(intrinsic::cttz, ballot(condition), builder.getFalse());
  builder.CreateCondBr(builder.CreateICmpEQ(lowest, thread_), tells, ends);
  builder.SetInsertPoint(tells);
  call("giveUp", {parameter(offsetof(Parameters, control)), builder.getInt64(std::bit_cast<uint64_t>(site)),
                  builder.CreateZExt(address, builder.getInt64Ty())});
  builder.CreateBr(ends);
  builder.SetInsertPoint(ends);
  builder.CreateRetVoid();
  builder.SetInsertPoint(goesOn);
}

} // namespace drywave::engine::cuda
