// Walks a region's blocks in order, and emits each node once for each lane of the thread, or once if it is uniform.

#include "engine/arithmetic/arithmetic.h"
#include "engine/lane/transfer.h"
#include "engine/lane/warp.h"
#include "ir/evaluate.h"
#include "ir/placement.h"

#include <llvm/ADT/DenseSet.h>

namespace drywave::engine::lane {
namespace {

using ir::Node, ir::Op;
using llvm::Value;

/// Loads are gathered so that they are checked together and are in flight together, within these limits.
constexpr unsigned maxBatchDwords = 32, maxBatchDistance = 400;

/// Whether loads and stores may have happened since the threads last met.
struct Unordered {
  bool loads = false, stores = false;
};

class Lowering {
public:
  Lowering(const ir::Region& region, Backend& backend)
      : warp_(region, backend), region_(region), backend_(backend), builder_(backend.builder), placement_(region),
        emitted_(region.size()) {}

  void run() {
    llvm::Function* function = builder_.GetInsertBlock()->getParent();
    allocateRegisters();
    for (size_t block = 0; block < region_.blocks.size(); ++block)
      starts_.push_back(llvm::BasicBlock::Create(builder_.getContext(), "", function));
    builder_.CreateBr(starts_[0]);
    for (ir::BlockId block = 0; block < region_.blocks.size(); ++block) {
      builder_.SetInsertPoint(starts_[block]);
      for (const ir::Value phi : placement_.blocks[block].phis)
        startPhi(phi);
      emitBlock(block);
    }
    for (ir::BlockId block = 0; block < region_.blocks.size(); ++block)
      for (const ir::Value phi : placement_.blocks[block].phis)
        fillPhi(phi);
  }

private:
  void startPhi(ir::Value phi) {
    llvm::Type* type = warp_.typeOf(region_[phi].type);
    warp_.values[phi] = warp_.eachLane([&](unsigned) { return builder_.CreatePHI(type, 2); }, warp_.varying[phi]);
    if (warp_.hasConditions[phi])
      warp_.conditions[phi] = warp_.eachLane([&](unsigned) { return builder_.CreatePHI(builder_.getInt1Ty(), 2); });
  }

  void fillPhi(ir::Value phi) {
    const Node& node = region_[phi];
    for (const auto [source, from] : llvm::zip_equal(node.operands, region_.blocks[node.block].predecessors)) {
      builder_.SetInsertPoint(ends_[from]->getTerminator());
      for (const auto [lane, value] : llvm::enumerate(warp_.values[phi]))
        llvm::cast<llvm::PHINode>(value)->addIncoming(warp_.in(lane, source), ends_[from]);
      for (const auto [lane, condition] : llvm::enumerate(warp_.conditions[phi]))
        llvm::cast<llvm::PHINode>(condition)->addIncoming(warp_.isIn(lane, source), ends_[from]);
    }
  }

  void emitBlock(ir::BlockId block) {
    unordered_ = {};
    for (const ir::BlockId from : region_.blocks[block].predecessors)
      for (size_t space = 0; space < unordered_.size(); ++space) {
        const Unordered before = from < block ? leftUnordered_[from][space] : Unordered{true, true};
        unordered_[space] = {unordered_[space].loads || before.loads, unordered_[space].stores || before.stores};
      }

    const std::span<const ir::Value> body = placement_.blocks[block].body;
    for (size_t i = 0; i < body.size(); ++i)
      if (emitted_[body[i]])
        continue;
      else if (region_[body[i]].op == Op::Load)
        emitLoads(body.subspan(i, std::min<size_t>(body.size() - i, maxBatchDistance)));
      else
        emit(body[i]);
    terminate(block, region_[placement_.blocks[block].terminator]);
    ends_.push_back(builder_.GetInsertBlock());
    leftUnordered_.push_back(unordered_);
  }

  /// Emits the load that `ahead` starts with, together with the later ones that need not wait for it.
  void emitLoads(std::span<const ir::Value> ahead) {
    std::vector<ir::Value> loads;
    llvm::DenseSet<ir::Value> waiting, needed;
    unsigned dwords = 0;
    for (const ir::Value value : ahead) {
      const Node& node = region_[value];
      const bool waits = llvm::any_of(node.operands, [&](ir::Value operand) { return waiting.contains(operand); });
      if (node.op == Op::Load) {
        dwords += node.as<ir::Access>().dwords() * (warp_.varying[value] ? warp_.lanesPerThread : 1);
        if (!loads.empty() && (waits || dwords > maxBatchDwords))
          break;
        loads.push_back(value);
        needed.insert(node.operands.begin(), node.operands.end());
      } else if (isPinned(node.op)) {
        break;
      }
      if (waits || node.op == Op::Load || node.op == Op::Matrix)
        waiting.insert(value);
    }
    for (const ir::Value value : llvm::reverse(ahead))
      if (needed.contains(value) && !emitted_[value])
        needed.insert(region_[value].operands.begin(), region_[value].operands.end());
    for (const ir::Value value : ahead)
      if (needed.contains(value) && !emitted_[value])
        emit(value);
    access(loads);
  }

  void access(std::span<const ir::Value> accesses) {
    const bool stores = region_[accesses[0]].op != Op::Load;
    auto touches = [&](ir::Space space) {
      return llvm::any_of(accesses, [&](ir::Value value) {
        return llvm::is_contained({space, ir::Space::Flat}, region_[value].as<ir::Access>().space);
      });
    };
    const std::array touched{touches(ir::Space::Global), touches(ir::Space::Lds)};
    for (size_t space = 0; space < touched.size(); ++space)
      if (touched[space] && (unordered_[space].stores || (stores && unordered_[space].loads))) {
        backend_.keepLockstep();
        unordered_ = {};
      }
    for (size_t space = 0; space < touched.size(); ++space)
      (stores ? unordered_[space].stores : unordered_[space].loads) |= touched[space];
    emitAccesses(warp_, accesses);
    for (const ir::Value value : accesses)
      emitted_[value] = true;
  }

  void emit(ir::Value value) {
    const Node& node = region_[value];
    emitted_[value] = true;
    if (warp_.hasConditions[value])
      warp_.conditions[value] = warp_.eachLane([&](unsigned lane) { return conditionIn(lane, node); });
    switch (node.op) {
    case Op::Part:
      return;
    case Op::ReadLane:
    case Op::Shuffle:
    case Op::Scatter:
      warp_.values[value] = moveAcrossLanes(warp_, value);
      return;
    case Op::Matrix:
      return multiply(value);
    case Op::Store:
    case Op::Atomic:
      return access({&value, 1});
    case Op::SetRegister:
      return setRegister(node);
    case Op::Fence:
      return backend_.fence(node.as<ir::Fence>().scope);
    case Op::Message:
      return backend_.message(node, warp_.uniform(node[0]));
    case Op::StopIf:
      return stopIf(node);
    case Op::Arrive: // The whole barrier happens where the wave waits.
      if (isUsed(value))
        throw unsupported("the barrier at {:#x} asks which wave came first", node.address);
      return;
    default:
      warp_.values[value] = warp_.eachLane([&](unsigned lane) { return valueIn(lane, value); }, warp_.varying[value]);
    }
  }

  bool isUsed(ir::Value value) const {
    for (const Node& user : region_.nodes)
      if (user.operands.contains(value))
        return true;
    return false;
  }

  Value* conditionIn(unsigned lane, const Node& mask) {
    auto in = [&](unsigned operand) { return warp_.isIn(lane, mask[operand]); };
    if (mask.op == Op::Ballot)
      return builder_.CreateAnd(warp_.in(lane, mask[0]), in(1));
    if (mask.op == Op::Select)
      return emitArithmetic(builder_, mask, {warp_.uniform(mask[0]), in(1), in(2)});
    return emitArithmetic(builder_, mask, {in(0), in(1)});
  }

  Value* valueIn(unsigned lane, ir::Value value) {
    const Node& node = region_[value];
    switch (node.op) {
    case Op::Input:
      return backend_.input(static_cast<ir::Input>(node.immediate));
    case Op::LaneId:
      return warp_.laneId(lane);
    case Op::Clock:
      return backend_.clock();
    case Op::Spread:
      return warp_.isIn(lane, node[0]);
    case Op::Merge:
      return builder_.CreateSelect(warp_.isIn(lane, node[0]), warp_.in(lane, node[1]), warp_.in(lane, node[2]));
    case Op::Ballot:
      return ballot(value);
    case Op::GetRegister:
      return builder_.CreateTrunc(builder_.CreateLoad(slotType(node), registerIn(lane, node)), warp_.typeOf(node.type));
    case Op::Apply:
      throw unsupported("the instruction at {:#x} needs the function '{}', which only the CPU has", node.address,
                        region_.functions[node.immediate].name);
    default:
      return arithmeticIn(lane, node);
    }
  }

  Value* arithmeticIn(unsigned lane, const Node& node) {
    if (!isLaneWise(node.op))
      throw std::logic_error(fmt::format("{} cannot be lowered to lanes", nameOf(node.op)));
    if (node.op == Op::Eq && warp_.hasConditions[node[0]] && region_.isConstant(node[1], 0))
      return warp_.isEmpty(node[0]);
    Values operands;
    for (const ir::Value operand : node.operands)
      operands.push_back(warp_.in(lane, operand));
    if (Value* own = backend_.arithmetic(node, operands))
      return own;
    if (!isPrimitive(node))
      throw std::logic_error(fmt::format("the back end has no {} after all", nameOf(node.op)));
    return emitArithmetic(builder_, node, operands);
  }

  Value* ballot(ir::Value mask) {
    llvm::Type* type = warp_.typeOf(region_.maskType());
    Values words;
    for (const auto [lane, condition] : llvm::enumerate(warp_.conditions[mask]))
      words.push_back(
          builder_.CreateShl(builder_.CreateZExt(backend_.ballot(condition), type), lane * backend_.warpSize));
    return builder_.CreateOr(words);
  }

  void multiply(ir::Value value) {
    llvm::SmallVector<Lanes> operands;
    for (const ir::Value operand : region_[value].operands)
      operands.push_back(warp_.eachLane([&](unsigned lane) { return warp_.in(lane, operand); }));
    warp_.setResults(value, backend_.multiply(*region_.matrices[region_[value].immediate], operands));
  }

  // A register file that is indexed at run time stays in memory. Past its end is a place for writes that vanish.

  static bool isVector(const Node& node) { return node.as<ir::Register>().file == ir::Register::File::Vector; }
  llvm::Type* slotType(const Node& node) { return builder_.getIntNTy(isVector(node) ? 32 : 64); }

  void allocateRegisters() {
    for (const Node& node : region_.nodes)
      if (node.op == Op::GetRegister || node.op == Op::SetRegister) {
        const auto place = node.as<ir::Register>();
        registerCounts_[isVector(node)] = std::max(registerCounts_[isVector(node)], place.number + place.reach + 1);
      }
    for (const bool vector : {false, true})
      if (registerCounts_[vector] != 0) {
        const uint64_t bytes = uint64_t{registerCounts_[vector] + 1} * (vector ? 4 * warp_.lanesPerThread : 8);
        llvm::AllocaInst* file = builder_.CreateAlloca(llvm::ArrayType::get(builder_.getInt8Ty(), bytes));
        file->setAlignment(llvm::Align(8));
        builder_.CreateMemSet(file, builder_.getInt8(0), bytes, llvm::Align(8));
        registerFiles_[vector] = file;
      }
  }

  Value* registerIn(unsigned lane, const Node& node) {
    const auto place = node.as<ir::Register>();
    Value* number = builder_.getInt32(place.number);
    if (place.reach != 0) {
      Value* index = warp_.uniform(node[node.operands.size() - 1]);
      Value* beyond = builder_.getInt32(node.op == Op::GetRegister ? 0 : registerCounts_[isVector(node)]);
      number = builder_.CreateSelect(builder_.CreateICmpULT(index, builder_.getInt32(place.reach)),
                                     builder_.CreateAdd(number, index), beyond);
    }
    llvm::Type* slots = llvm::ArrayType::get(slotType(node), isVector(node) ? warp_.lanesPerThread : 1);
    return builder_.CreateGEP(slots, registerFiles_[isVector(node)], {number, builder_.getInt32(lane)});
  }

  void setRegister(const Node& node) {
    for (unsigned lane = 0; lane < (isVector(node) ? warp_.lanesPerThread : 1); ++lane)
      builder_.CreateStore(builder_.CreateZExt(warp_.in(lane, node[0]), slotType(node)), registerIn(lane, node));
  }

  void stopIf(const Node& node) {
    llvm::Function* function = builder_.GetInsertBlock()->getParent();
    auto *stops = llvm::BasicBlock::Create(builder_.getContext(), "", function),
         *goesOn = llvm::BasicBlock::Create(builder_.getContext(), "", function);
    builder_.CreateCondBr(warp_.uniform(node[0]), stops, goesOn);
    builder_.SetInsertPoint(stops);
    backend_.stop(node);
    builder_.SetInsertPoint(goesOn);
  }

  void terminate(ir::BlockId block, const Node& node) {
    const auto& successors = region_.blocks[block].successors;
    if (node.op == Op::Exit)
      throw unsupported("the jump at {:#x} has a target that is not known", node.address);
    if (node.op == Op::Await) {
      backend_.barrier();
      unordered_ = {};
    } else if (node.op == Op::Yield) {
      backend_.sleep();
    }
    if (llvm::any_of(successors, [&](ir::BlockId successor) { return successor <= block; }))
      backend_.loop(node);

    if (node.op == Op::End)
      builder_.CreateRetVoid();
    else if (node.op == Op::Branch)
      builder_.CreateCondBr(warp_.uniform(node[0]), starts_[successors[0]], starts_[successors[1]]);
    else
      builder_.CreateBr(starts_[successors[0]]);
  }

  Warp warp_;
  const ir::Region& region_;
  Backend& backend_;
  Builder& builder_;
  ir::Placement placement_;
  std::vector<bool> emitted_;
  std::vector<llvm::BasicBlock*> starts_, ends_;
  std::array<Unordered, 2> unordered_; ///< In global memory and in LDS.
  std::vector<std::array<Unordered, 2>> leftUnordered_;
  std::array<uint32_t, 2> registerCounts_{};
  std::array<Value*, 2> registerFiles_{};
};

} // namespace

void lower(const ir::Region& region, Backend& backend) { Lowering(region, backend).run(); }

} // namespace drywave::engine::lane
