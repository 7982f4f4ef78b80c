// A run of lane-wise operations becomes one loop, whose body does all of them for one strip of lanes. Values that live
// only within the run stay in host registers. A loop compiles many times faster than the same work on whole-wave
// vectors, and its iterations are independent, so the processor overlaps them.

#include "engine/codegen/emitter.h"
#include "engine/core/footprint.h"

namespace drywave::engine::codegen {
namespace {

using ir::none, ir::Op, ir::Type;
using llvm::Value;

/// One loop over the strips.
class StripLoop {
public:
  /// With `direct`, its loads are made here. Without, their results are in the frame already.
  StripLoop(Emitter& emitter, const DirectAccesses* direct)
      : emitter_(emitter), plan_(emitter.plan), region_(emitter.region), builder_(emitter.builder), direct_(direct) {
    before_ = builder_.GetInsertBlock();
    body_ = emitter.newBlock();
    builder_.CreateBr(body_);
    builder_.SetInsertPoint(body_);
    firstLane_ = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    firstLane_->addIncoming(builder_.getInt64(0), before_);
  }

  void load(ir::Value access) {
    // The others wait for their first use, which keeps registers free.
    for (ir::Value part : plan_.results[access])
      if (part != none && plan_.escapes[part])
        keep(part, loadPart(part));
  }

  void compute(ir::Value value) {
    const ir::Node& node = region_[value];
    if (node.op == Op::Ballot)
      return ballot(value);
    if (node.op == Op::LaneId)
      return keep(value, laneIds());
    if (node.op == Op::Spread)
      return keep(value, spread(node[0]));
    if (node.op == Op::Merge)
      return keep(value, builder_.CreateSelect(spread(node[0]), strip(node[1]), strip(node[2])));
    llvm::SmallVector<Value*, 3> operands;
    for (ir::Value operand : node.operands)
      operands.push_back(strip(operand));
    keep(value, emitArithmetic(builder_, node, operands));
  }

  void store(ir::Value access) {
    Value* data = builder_.CreateTrunc(strip(region_[access][ir::AccessData]),
                                       stripOf(8 * region_[access].as<ir::Access>().bytes));
    builder_.CreateAlignedStore(data, addressOf(access, 0), llvm::Align(1));
  }

  /// Ends the loop, and leaves the ballots in the frame.
  void close() {
    Value* next = builder_.CreateNUWAdd(firstLane_, builder_.getInt64(stripLanes));
    firstLane_->addIncoming(next, body_);
    llvm::BasicBlock* after = emitter_.newBlock();
    builder_.CreateCondBr(builder_.CreateICmpEQ(next, builder_.getInt64(region_.waveSize)), after, body_);
    builder_.SetInsertPoint(after);
    for (const Ballot& each : ballots_)
      emitter_.writeUniform(plan_.places[each.value], builder_.CreateAnd(each.bits, each.mask));
  }

private:
  struct Ballot {
    ir::Value value;
    Value *bits, *mask;
  };

  llvm::Type* stripOf(unsigned bits) { return llvm::FixedVectorType::get(builder_.getIntNTy(bits), stripLanes); }
  Value* splat(Value* scalar) { return builder_.CreateVectorSplat(stripLanes, scalar); }
  Value* numbers(auto numberOf) {
    std::array<uint32_t, stripLanes> lanes{};
    for (uint32_t lane = 0; lane < stripLanes; ++lane)
      lanes[lane] = numberOf(lane);
    return llvm::ConstantDataVector::get(builder_.getContext(), lanes);
  }

  Value* beforeLoop(auto emit) {
    const Builder::InsertPointGuard guard(builder_);
    builder_.SetInsertPoint(before_->getTerminator());
    return emit();
  }

  Value* laneIds() {
    return builder_.CreateOr(splat(builder_.CreateTrunc(firstLane_, builder_.getInt32Ty())), numbers(std::identity()));
  }

  Value* slotOf(ir::Value value) {
    const Place& place = plan_.places[value];
    return builder_.CreateGEP(builder_.getIntNTy(place.type == Type::B64 ? 64 : 32), emitter_.inFrame(place),
                              firstLane_);
  }

  void keep(ir::Value value, Value* lanes) {
    strips_[value] = lanes;
    if (plan_.escapes[value])
      builder_.CreateAlignedStore(region_[value].type == Type::B1 ? builder_.CreateSExt(lanes, stripOf(32)) : lanes,
                                  slotOf(value), llvm::Align(32));
  }

  Value* strip(ir::Value value) {
    if (Value* known = strips_.lookup(value))
      return known;
    const ir::Node& node = region_[value];
    Value* lanes = nullptr;
    if (!plan_.varying[value] && node.type == Type::B1)
      lanes = builder_.CreateIsNeg(
          beforeLoop([&] { return splat(builder_.CreateSExt(emitter_.uniform(value), builder_.getInt32Ty())); }));
    else if (!plan_.varying[value])
      lanes = beforeLoop([&] { return splat(emitter_.uniform(value)); });
    else if (node.op == Op::Part && direct_ && direct_->find(node[0]))
      lanes = loadPart(value);
    else if (node.type == Type::B1)
      lanes = builder_.CreateIsNeg(builder_.CreateAlignedLoad(stripOf(32), slotOf(value), llvm::Align(32)));
    else
      lanes = builder_.CreateAlignedLoad(stripOf(bitsOf(node.type)), slotOf(value), llvm::Align(32));
    return strips_[value] = lanes;
  }

  /// Moves each lane's bit of the mask to its sign.
  Value* spread(ir::Value mask) {
    Value*& lanes = spreads_[mask];
    if (lanes == nullptr) {
      Value* bits = beforeLoop([&] { return emitter_.uniform(mask); });
      Value* own = builder_.CreateTrunc(builder_.CreateLShr(bits, builder_.CreateTrunc(firstLane_, bits->getType())),
                                        builder_.getInt32Ty());
      lanes = builder_.CreateIsNeg(builder_.CreateShl(splat(own), numbers([](uint32_t lane) { return 31 - lane; })));
    }
    return lanes;
  }

  /// Each strip's bits enter at the top and move down.
  void ballot(ir::Value value) {
    const ir::Node& node = region_[value];
    llvm::Type* type = emitter_.typeOf(node.type);
    auto* earlier = llvm::PHINode::Create(type, 2, "", body_->begin());
    Value* own = builder_.CreateZExt(builder_.CreateBitCast(strip(node[0]), builder_.getIntNTy(stripLanes)), type);
    Value* bits = builder_.CreateOr(builder_.CreateLShr(earlier, stripLanes),
                                    builder_.CreateShl(own, region_.waveSize - stripLanes));
    earlier->addIncoming(llvm::ConstantInt::get(type, 0), before_);
    earlier->addIncoming(bits, body_);
    ballots_.push_back({value, bits, beforeLoop([&] { return emitter_.uniform(node[1]); })});
  }

  Value* addressOf(ir::Value access, unsigned dword) {
    const ir::Value index = region_[access][ir::AccessIndex];
    const DirectAccesses::Address& address = *direct_->find(access);
    Value*& start = starts_[address.origin][index];
    if (start == nullptr) {
      // The Footprint has shown that even a 64-bit index fits in its low dword.
      Value* first =
          region_[index].op == Op::LaneId
              ? firstLane_
              : builder_.CreateSExt(builder_.CreateLoad(builder_.getInt32Ty(), slotOf(index)), builder_.getInt64Ty());
      start = builder_.CreatePtrAdd(address.origin, builder_.CreateShl(first, region_[access].as<ir::Access>().shift));
    }
    return emitter_.pointerTo(start, address.offset + 4 * dword);
  }

  Value* loadPart(ir::Value part) {
    const ir::Value access = region_[part][0];
    const unsigned bits = 8 * std::min<unsigned>(region_[access].as<ir::Access>().bytes, 4);
    Value* address = addressOf(access, static_cast<unsigned>(region_[part].immediate));
    if (plan_.patterns[access] == Pattern::Consecutive)
      return builder_.CreateZExt(builder_.CreateAlignedLoad(stripOf(bits), address, llvm::Align(1)), stripOf(32));
    return splat(builder_.CreateZExt(builder_.CreateAlignedLoad(builder_.getIntNTy(bits), address, llvm::Align(1)),
                                     builder_.getInt32Ty()));
  }

  Emitter& emitter_;
  const Plan& plan_;
  const ir::Region& region_;
  Builder& builder_;
  const DirectAccesses* direct_;
  llvm::BasicBlock *before_, *body_;
  llvm::PHINode* firstLane_;
  llvm::DenseMap<ir::Value, Value*> strips_, spreads_;
  llvm::DenseMap<Value*, llvm::SmallDenseMap<ir::Value, Value*>> starts_;
  std::vector<Ballot> ballots_;
};

void emitLoop(Emitter& emitter, const DirectAccesses* direct, llvm::ArrayRef<ir::Value> loads,
              llvm::ArrayRef<ir::Value> operations) {
  if (loads.empty() && operations.empty())
    return;
  StripLoop loop(emitter, direct);
  for (ir::Value load : loads)
    loop.load(load);
  for (ir::Value operation : operations)
    loop.compute(operation);
  loop.close();
}

} // namespace

void emitStrips(Emitter& emitter, llvm::ArrayRef<ir::Value> loads, llvm::ArrayRef<ir::Value> operations) {
  if (loads.empty())
    return emitLoop(emitter, nullptr, {}, operations);
  const DirectAccesses direct(emitter, loads);
  auto throughServices = [&] {
    for (ir::Value load : loads)
      emitter.callService(load);
    emitLoop(emitter, nullptr, {}, operations);
  };
  emitter.either(direct.areSafe(), [&] { emitLoop(emitter, &direct, loads, operations); }, throughServices);
}

void emitPatternedStore(Emitter& emitter, ir::Value store) {
  const DirectAccesses direct(emitter, store);
  Value* mask = emitter.uniform(emitter.region[store][ir::AccessMask]);
  Value* everyLane = emitter.builder.CreateICmpEQ(mask, llvm::Constant::getAllOnesValue(mask->getType()));
  auto inStrips = [&] {
    StripLoop loop(emitter, &direct);
    loop.store(store);
    loop.close();
  };
  emitter.either(emitter.builder.CreateAnd(direct.areSafe(), everyLane), inStrips, [&] { emitter.callService(store); });
}

} // namespace drywave::engine::codegen
