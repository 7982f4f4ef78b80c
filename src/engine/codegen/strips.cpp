// A run of lane-wise operations becomes one loop, whose body does all of them for one strip of lanes. Values that live
// only within the run stay in host registers. A loop compiles many times faster than the same work on whole-wave
// vectors, and its iterations are independent, so the processor overlaps them.

#include "engine/codegen/emitter.h"
#include "engine/core/footprint.h"

#include <llvm/Analysis/VectorUtils.h>

namespace drywave::engine::codegen {
namespace {

using ir::none, ir::Op, ir::Type;
using llvm::Value;

/// Turns each lane's two or four dwords into each dword's lanes, with shuffles that stay within 16 bytes.
llvm::SmallVector<Value*, 4> emitColumns(Builder& builder, llvm::ArrayRef<Value*> rows) {
  auto join = [&](auto... lanes) { return llvm::concatenateVectors(builder, {rows[lanes]...}); };
  auto mix = [&](Value* a, Value* b, std::array<int, 4> half) {
    return builder.CreateShuffleVector(
        a, b, {half[0], half[1], half[2], half[3], half[0] + 4, half[1] + 4, half[2] + 4, half[3] + 4});
  };
  auto evenAndOdd = [&](Value* a, Value* b) { return std::pair{mix(a, b, {0, 2, 8, 10}), mix(a, b, {1, 3, 9, 11})}; };
  if (llvm::cast<llvm::FixedVectorType>(rows[0]->getType())->getNumElements() == 2) {
    const auto [x, y] = evenAndOdd(join(0, 1, 4, 5), join(2, 3, 6, 7));
    return {x, y};
  }
  const auto [xz0, yw0] = evenAndOdd(join(0, 4), join(1, 5));
  const auto [xz1, yw1] = evenAndOdd(join(2, 6), join(3, 7));
  const auto [x, z] = evenAndOdd(xz0, xz1);
  const auto [y, w] = evenAndOdd(yw0, yw1);
  return {x, y, z, w};
}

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

  void load(ir::Value access, bool keepAll) {
    // The others wait for their first use, which keeps registers free.
    for (ir::Value part : plan_.results[access])
      if (part != none && (keepAll || plan_.escapes[part]))
        writeToFrame(part, strip(part));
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
    if (node.op == Op::Pack && isLoadedPair(node))
      return keep(value, builder_.CreateAlignedLoad(stripOf(64), addressOf(region_[node[0]][0], 0), llvm::Align(1)));
    llvm::SmallVector<Value*, 3> operands;
    for (ir::Value operand : node.operands)
      operands.push_back(strip(operand));
    keep(value, emitArithmetic(builder_, node, operands));
  }

  void store(ir::Value access) {
    const ir::Node& node = region_[access];
    Value* data = inMemoryOrder(node);
    if (plan_.patterns[access] == Pattern::Scattered) {
      for (unsigned lane = 0; lane < stripLanes; ++lane)
        builder_.CreateAlignedStore(builder_.CreateExtractElement(data, lane), addressOf(access, 0, lane),
                                    llvm::Align(1));
      return;
    }
    Value* address = addressOf(access, 0);
    auto whole = [&] { builder_.CreateAlignedStore(data, address, llvm::Align(1)); };
    if (region_.isAllOnes(node[ir::AccessMask]))
      return whole();
    // Masked stores are slow on some processors, and most strips need none.
    Value* bits = builder_.CreateTrunc(ownBits(node[ir::AccessMask]), builder_.getIntNTy(stripLanes));
    auto masked = [&] {
      const llvm::SmallVector<int, 16> eachDword =
          llvm::createReplicatedMask(node.as<ir::Access>().dwords(), stripLanes);
      builder_.CreateMaskedStore(data, address, llvm::Align(1), builder_.CreateShuffleVector(lanesOf(bits), eachDword));
    };
    emitter_.either(builder_.CreateIsNull(builder_.CreateNot(bits)), whole,
                    [&] { emitter_.either(builder_.CreateIsNull(bits), [] {}, masked); });
  }

  /// Leaves the data of a store in the frame, for a later loop or for its service.
  void handOver(ir::Value access) {
    for (ir::Value operand : region_[access].operands)
      if (plan_.varying[operand] && !plan_.escapes[operand] && strips_.contains(operand))
        writeToFrame(operand, strip(operand));
  }

  /// Ends the loop, and leaves the ballots in the frame.
  void close() {
    llvm::BasicBlock* latch = builder_.GetInsertBlock();
    Value* next = builder_.CreateNUWAdd(firstLane_, builder_.getInt64(stripLanes));
    firstLane_->addIncoming(next, latch);
    for (const Ballot& each : ballots_)
      each.earlier->addIncoming(each.bits, latch);
    llvm::BasicBlock* after = emitter_.newBlock();
    builder_.CreateCondBr(builder_.CreateICmpEQ(next, builder_.getInt64(region_.waveSize)), after, body_);
    builder_.SetInsertPoint(after);
    for (const Ballot& each : ballots_)
      emitter_.writeUniform(plan_.places[each.value], builder_.CreateAnd(each.bits, each.mask));
  }

private:
  struct Ballot {
    ir::Value value;
    llvm::PHINode* earlier;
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
      writeToFrame(value, lanes);
  }

  void writeToFrame(ir::Value value, Value* lanes) {
    // Volatile stops LLVM from turning a choice that updates its slot into a masked store.
    const bool isChoice = llvm::isa<llvm::SelectInst>(lanes);
    builder_.CreateAlignedStore(region_[value].type == Type::B1 ? builder_.CreateSExt(lanes, stripOf(32)) : lanes,
                                slotOf(value), llvm::Align(32), isChoice);
  }

  bool isLoadedHere(ir::Value value) const {
    return region_[value].op == Op::Part && direct_ && direct_->find(region_[value][0]);
  }

  bool isLoadedPair(const ir::Node& pack) const {
    const ir::Node &low = region_[pack[0]], &high = region_[pack[1]];
    return isLoadedHere(pack[0]) && high.op == Op::Part && low[0] == high[0] && low.immediate < high.immediate &&
           region_[low[0]].as<ir::Access>().bytes == 8 && plan_.patterns[low[0]] == Pattern::Consecutive;
  }

  /// A store's dwords, lane after lane.
  Value* inMemoryOrder(const ir::Node& store) {
    const auto access = store.as<ir::Access>();
    if (access.bytes <= 4)
      return builder_.CreateTrunc(strip(store[ir::AccessData]), stripOf(8 * access.bytes));
    const ir::Node &low = region_[store[ir::AccessData]], &high = region_[store[ir::AccessData + 1]];
    if (access.bytes == 8 && low.op == Op::Low && high.op == Op::High && low[0] == high[0] && strips_.contains(low[0]))
      return builder_.CreateBitCast(strip(low[0]), llvm::FixedVectorType::get(builder_.getInt32Ty(), 2 * stripLanes));
    llvm::SmallVector<Value*, 4> dwords;
    for (unsigned i = 0; i < access.dwords(); ++i)
      dwords.push_back(strip(store[ir::AccessData + i]));
    return builder_.CreateShuffleVector(llvm::concatenateVectors(builder_, dwords),
                                        llvm::createInterleaveMask(stripLanes, access.dwords()));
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
    else if (isLoadedHere(value))
      lanes = loadPart(value);
    else if (node.type == Type::B1)
      lanes = builder_.CreateIsNeg(builder_.CreateAlignedLoad(stripOf(32), slotOf(value), llvm::Align(32)));
    else
      lanes = builder_.CreateAlignedLoad(stripOf(bitsOf(node.type)), slotOf(value), llvm::Align(32));
    return strips_[value] = lanes;
  }

  /// The mask, with this strip's lanes in its lowest bits.
  Value* ownBits(ir::Value mask) {
    Value* bits = beforeLoop([&] { return emitter_.uniform(mask); });
    return builder_.CreateLShr(bits, builder_.CreateTrunc(firstLane_, bits->getType()));
  }

  /// Moves each lane's bit to its sign.
  Value* lanesOf(Value* bits) {
    Value* repeated = splat(builder_.CreateZExtOrTrunc(bits, builder_.getInt32Ty()));
    return builder_.CreateIsNeg(builder_.CreateShl(repeated, numbers([](uint32_t lane) { return 31 - lane; })));
  }

  Value* spread(ir::Value mask) {
    Value*& lanes = spreads_[mask];
    if (lanes == nullptr)
      lanes = lanesOf(ownBits(mask));
    return lanes;
  }

  /// Each strip's bits enter at the bottom, and rotating brings them all to their places.
  void ballot(ir::Value value) {
    const ir::Node& node = region_[value];
    llvm::Type* type = emitter_.typeOf(node.type);
    auto* earlier = llvm::PHINode::Create(type, 2, "", body_->begin());
    earlier->addIncoming(llvm::ConstantInt::get(type, 0), before_);
    Value* own = builder_.CreateZExt(builder_.CreateBitCast(strip(node[0]), builder_.getIntNTy(stripLanes)), type);
    Value* both = builder_.CreateOr(earlier, own);
    Value* bits =
        builder_.CreateIntrinsic(type, llvm::Intrinsic::fshr, {both, both, llvm::ConstantInt::get(type, stripLanes)});
    ballots_.push_back({value, earlier, bits, beforeLoop([&] { return emitter_.uniform(node[1]); })});
  }

  Value* addressOf(ir::Value access, unsigned dword, unsigned lane = 0) {
    const ir::Value index = region_[access][ir::AccessIndex];
    const DirectAccesses::Address& address = *direct_->find(access);
    Value*& start = starts_[{address.origin, index, lane}];
    if (start == nullptr) {
      // The Footprint has shown that even a 64-bit index fits in its low dword.
      Value* own = region_[index].op == Op::LaneId
                       ? builder_.CreateAdd(firstLane_, builder_.getInt64(lane))
                       : builder_.CreateSExt(
                             builder_.CreateLoad(builder_.getInt32Ty(), emitter_.pointerTo(slotOf(index), 4 * lane)),
                             builder_.getInt64Ty());
      start = builder_.CreatePtrAdd(address.origin, builder_.CreateShl(own, region_[access].as<ir::Access>().shift));
    }
    return emitter_.pointerTo(start, address.offset + 4 * dword);
  }

  Value* loadPart(ir::Value part) {
    const ir::Value access = region_[part][0];
    const auto what = region_[access].as<ir::Access>();
    const auto dword = static_cast<unsigned>(region_[part].immediate);
    llvm::Type* element = builder_.getIntNTy(8 * std::min<unsigned>(what.bytes, 4));
    auto ofLane = [&](unsigned lane) {
      return builder_.CreateZExt(builder_.CreateAlignedLoad(element, addressOf(access, dword, lane), llvm::Align(1)),
                                 builder_.getInt32Ty());
    };
    if (plan_.patterns[access] == Pattern::Same)
      return splat(ofLane(0));
    if (what.dwords() > 1) {
      llvm::SmallVector<Value*, stripLanes> rows;
      for (unsigned lane = 0; lane < stripLanes; ++lane)
        rows.push_back(builder_.CreateAlignedLoad(llvm::FixedVectorType::get(element, what.dwords()),
                                                  addressOfLane(access, lane), llvm::Align(1)));
      const llvm::SmallVector<Value*, 4> columns = emitColumns(builder_, rows);
      for (ir::Value each : plan_.results[access])
        if (each != none)
          strips_[each] = columns[region_[each].immediate];
      return columns[dword];
    }
    if (plan_.patterns[access] == Pattern::Consecutive)
      return builder_.CreateZExt(
          builder_.CreateAlignedLoad(stripOf(8 * what.bytes), addressOf(access, 0), llvm::Align(1)), stripOf(32));
    Value* lanes = llvm::PoisonValue::get(stripOf(32));
    for (unsigned lane = 0; lane < stripLanes; ++lane)
      lanes = builder_.CreateInsertElement(lanes, ofLane(lane), lane);
    return lanes;
  }

  Value* addressOfLane(ir::Value access, unsigned lane) {
    return plan_.patterns[access] == Pattern::Scattered
               ? addressOf(access, 0, lane)
               : addressOf(access, lane * region_[access].as<ir::Access>().dwords());
  }

  Emitter& emitter_;
  const Plan& plan_;
  const ir::Region& region_;
  Builder& builder_;
  const DirectAccesses* direct_;
  llvm::BasicBlock *before_, *body_;
  llvm::PHINode* firstLane_;
  llvm::DenseMap<ir::Value, Value*> strips_, spreads_;
  llvm::DenseMap<std::tuple<Value*, ir::Value, unsigned>, Value*> starts_;
  std::vector<Ballot> ballots_;
};

/// Emits a loop over `parts`. The data of the stores that are `postponed` goes to the frame.
void emitLoop(Emitter& emitter, const DirectAccesses* direct, const Phase& parts, llvm::ArrayRef<ir::Value> postponed) {
  if (parts.loads.empty() && parts.lanes.empty() && parts.stores.empty())
    return;
  StripLoop loop(emitter, direct);
  for (ir::Value load : parts.loads)
    loop.load(load, parts.lanes.empty() && parts.stores.empty());
  for (ir::Value operation : parts.lanes)
    loop.compute(operation);
  for (ir::Value store : postponed)
    loop.handOver(store);
  for (ir::Value store : parts.stores)
    loop.store(store);
  loop.close();
}

/// Emits the loop twice: with its accesses in it, and between calls to their services.
void emitVersions(Emitter& emitter, const Phase& phase) {
  if (phase.loads.empty() && phase.stores.empty())
    return;
  const DirectAccesses direct(emitter, phase);
  auto throughServices = [&] {
    for (ir::Value load : phase.loads)
      emitter.callService(load);
    emitLoop(emitter, nullptr, {.lanes = phase.lanes}, phase.stores);
    for (ir::Value store : phase.stores)
      emitter.callService(store);
  };
  emitter.either(direct.conditions(), [&] { emitLoop(emitter, &direct, phase, {}); }, throughServices);
}

} // namespace

void emitStrips(Emitter& emitter, const Phase& phase) {
  // Sharing a loop saves an access a trip through the frame. Beside much arithmetic, that is not worth a second copy.
  constexpr size_t operationsPerAccess = 24;
  if (phase.lanes.size() <= operationsPerAccess * (phase.loads.size() + phase.stores.size()))
    return emitVersions(emitter, phase);
  emitVersions(emitter, {.loads = phase.loads});
  emitLoop(emitter, nullptr, {.lanes = phase.lanes}, phase.stores);
  emitVersions(emitter, {.stores = phase.stores});
}

} // namespace drywave::engine::codegen
