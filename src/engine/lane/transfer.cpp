#include "engine/lane/transfer.h"

#include "ir/atomic.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace drywave::engine::lane {
namespace {

using ir::AtomicOp, ir::Op;
using llvm::Value;
using Rmw = llvm::AtomicRMWInst;

constexpr auto relaxed = llvm::AtomicOrdering::Monotonic;

constexpr std::pair<AtomicOp, Rmw::BinOp> modifications[] = {
    {AtomicOp::Add, Rmw::Add},
    {AtomicOp::Subtract, Rmw::Sub},
    {AtomicOp::SubtractClamped, Rmw::USubSat},
    {AtomicOp::SubtractIfFits, Rmw::USubCond},
    {AtomicOp::Increment, Rmw::UIncWrap},
    {AtomicOp::Decrement, Rmw::UDecWrap},
    {AtomicOp::MinSigned, Rmw::Min},
    {AtomicOp::MinUnsigned, Rmw::UMin},
    {AtomicOp::MaxSigned, Rmw::Max},
    {AtomicOp::MaxUnsigned, Rmw::UMax},
    {AtomicOp::And, Rmw::And},
    {AtomicOp::Or, Rmw::Or},
    {AtomicOp::Xor, Rmw::Xor},
    {AtomicOp::Swap, Rmw::Xchg},
    {AtomicOp::FloatAdd, Rmw::FAdd},
    {AtomicOp::FloatAddFlushed, Rmw::FAdd},
    {AtomicOp::FloatMin, Rmw::FMin},
    {AtomicOp::FloatMax, Rmw::FMax},
    {AtomicOp::PackedHalfAdd, Rmw::FAdd},
    {AtomicOp::PackedBfloatAdd, Rmw::FAdd},
};

llvm::Type* operandType(Builder& builder, ir::Access access) {
  if (access.atomic == AtomicOp::PackedHalfAdd || access.atomic == AtomicOp::PackedBfloatAdd)
    return llvm::FixedVectorType::get(
        access.atomic == AtomicOp::PackedHalfAdd ? builder.getHalfTy() : builder.getBFloatTy(), 2);
  if (access.atomic < AtomicOp::FloatAdd)
    return builder.getIntNTy(8 * access.bytes);
  return access.bytes == 8 ? builder.getDoubleTy() : builder.getFloatTy();
}

Value* modify(Builder& builder, const Transfer& transfer, llvm::ArrayRef<Value*> data, Value* pointer) {
  const ir::Access access = transfer.access();
  const llvm::Align alignment(access.bytes);
  const llvm::SyncScope::ID scope = syncScopeOf(
      builder, transfer.space == ir::Space::Global ? std::max(access.scope, ir::Scope::Device) : ir::Scope::Workgroup);
  if (access.atomic == AtomicOp::CompareSwap)
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(pointer, data[1], data[0], alignment, relaxed, relaxed, scope), 0);
  const auto* found = llvm::find_if(modifications, [&](const auto& entry) { return entry.first == access.atomic; });
  if (found == std::end(modifications))
    throw unsupported("the atomic operation at {:#x} has no counterpart on another GPU", transfer.node->address);
  Value* operand = builder.CreateBitCast(data[0], operandType(builder, access));
  return builder.CreateBitCast(builder.CreateAtomicRMW(found->second, pointer, operand, alignment, relaxed, scope),
                               data[0]->getType());
}

/// Loads or stores `bytes`, which are all of the access or one of its dwords.
Values move(Builder& builder, const Transfer& transfer, llvm::ArrayRef<Value*> data, Value* pointer, unsigned bytes,
            unsigned alignment) {
  // An access that is coherent may be an atomic one, so a pair must not be split and nothing may come from a cache.
  const bool isVolatile = transfer.space == ir::Space::Global && transfer.access().scope != ir::Scope::Wave;
  const unsigned dwords = (bytes + 3) / 4;
  llvm::Type* vector = llvm::FixedVectorType::get(builder.getInt32Ty(), dwords);
  llvm::Type* type = bytes <= 4 || (bytes == 8 && isVolatile) ? builder.getIntNTy(8 * bytes) : vector;
  if (transfer.node->op == Op::Store) {
    Value* whole = llvm::PoisonValue::get(vector);
    for (unsigned i = 0; i < dwords; ++i)
      whole = builder.CreateInsertElement(whole, data[i], i);
    builder.CreateAlignedStore(dwords == 1 ? builder.CreateTrunc(data[0], type) : builder.CreateBitCast(whole, type),
                               pointer, llvm::Align(alignment), isVolatile);
    return {};
  }
  Value* whole = builder.CreateAlignedLoad(type, pointer, llvm::Align(alignment), isVolatile);
  if (dwords == 1)
    return {builder.CreateZExt(whole, builder.getInt32Ty())};
  Values results;
  for (unsigned i = 0; i < dwords; ++i)
    results.push_back(builder.CreateExtractElement(builder.CreateBitCast(whole, vector), i));
  return results;
}

Value* hasRoom(Builder& builder, const Transfer::Lane& lane, unsigned bytes) {
  return builder.CreateAnd(lane.active, builder.CreateICmpUGE(lane.room, builder.getInt32(bytes)));
}

} // namespace

Values choose(Builder& builder, Value* condition, llvm::function_ref<Values()> then,
              llvm::function_ref<Values()> otherwise, bool likely) {
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition))
    return known->isZero() ? otherwise() : then();
  llvm::LLVMContext& context = builder.getContext();
  llvm::Function* function = builder.GetInsertBlock()->getParent();
  std::array sides{llvm::BasicBlock::Create(context), llvm::BasicBlock::Create(context)};
  llvm::BasicBlock* after = llvm::BasicBlock::Create(context);
  builder.CreateCondBr(condition, sides[0], sides[1],
                       likely ? llvm::MDBuilder(context).createLikelyBranchWeights() : nullptr);
  for (llvm::BasicBlock* block : {sides[0], sides[1], after})
    block->insertInto(function);

  std::array<Values, 2> given;
  for (const unsigned side : {0U, 1U}) {
    builder.SetInsertPoint(sides[side]);
    given[side] = side == 0 ? then() : otherwise();
    sides[side] = builder.GetInsertBlock();
    builder.CreateBr(after);
  }
  builder.SetInsertPoint(after);
  Values joined;
  for (const auto [first, second] : llvm::zip_equal(given[0], given[1])) {
    llvm::PHINode* phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, sides[0]);
    phi->addIncoming(second, sides[1]);
    joined.push_back(phi);
  }
  return joined;
}

Values zeroResults(Builder& builder, const Transfer& transfer) {
  if (transfer.node->op == Op::Atomic)
    return {builder.getIntN(8 * transfer.access().bytes, 0)};
  Values zeros(transfer.node->op == Op::Load ? transfer.access().dwords() : 0, builder.getInt32(0));
  return zeros;
}

Values accessIf(Builder& builder, Value* condition, const Transfer& transfer, const Transfer::Lane& lane,
                Value* pointer, unsigned alignment) {
  auto access = [&] {
    return transfer.node->op == Op::Atomic
               ? Values{modify(builder, transfer, lane.data, pointer)}
               : move(builder, transfer, lane.data, pointer, transfer.access().bytes, alignment);
  };
  return choose(builder, condition, access, [&] { return zeroResults(builder, transfer); });
}

Values accessWithinRoom(Builder& builder, const Transfer& transfer, const Transfer::Lane& lane, Value* pointer,
                        unsigned alignment) {
  const ir::Access access = transfer.access();
  if (lane.room == nullptr)
    return accessIf(builder, lane.active, transfer, lane, pointer, alignment);
  auto whole = [&] { return accessIf(builder, builder.getTrue(), transfer, lane, pointer, alignment); };
  auto part = [&] {
    Values results = zeroResults(builder, transfer);
    for (unsigned i = 0; i + 1 < access.dwords() && transfer.node->op != Op::Atomic; ++i) {
      const bool loads = !results.empty();
      auto dword = [&] {
        return move(builder, transfer, llvm::ArrayRef(lane.data).drop_front(loads ? 0 : i),
                    builder.CreatePtrAdd(pointer, builder.getInt32(4 * i)), 4, std::min(alignment, 4U));
      };
      const Values loaded = choose(builder, hasRoom(builder, lane, 4 * (i + 1)), dword,
                                   [&] { return Values(loads ? 1 : 0, builder.getInt32(0)); });
      if (loads)
        results[i] = loaded[0];
    }
    return results;
  };
  return choose(builder, hasRoom(builder, lane, access.bytes), whole, part, true);
}

llvm::SyncScope::ID syncScopeOf(Builder& builder, ir::Scope scope) {
  const bool nvidia = builder.GetInsertBlock()->getModule()->getTargetTriple().isNVPTX();
  if (scope == ir::Scope::System)
    return llvm::SyncScope::System;
  if (scope == ir::Scope::Device)
    return builder.getContext().getOrInsertSyncScopeID(nvidia ? "device" : "agent");
  return builder.getContext().getOrInsertSyncScopeID(nvidia                     ? "block"
                                                     : scope == ir::Scope::Wave ? "wavefront"
                                                                                : "workgroup");
}

} // namespace drywave::engine::lane
