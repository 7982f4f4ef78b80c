// A region becomes one function with a block for each of the plan's. No host register is live from one of those to the
// next, so the function can be entered at any of them, and LLVM's work grows only linearly with the region.

#include "engine/codegen/emitter.h"
#include "engine/core/footprint.h"

#include <llvm/IR/MDBuilder.h>

namespace drywave::engine::codegen {
namespace {

using ir::Op, ir::Type;
using llvm::Value;

class RegionEmitter {
public:
  RegionEmitter(const Plan& plan, llvm::Function& function)
      : plan_(plan), emitter_(plan, function), builder_(emitter_.builder) {}

  void run() {
    for (size_t i = 0; i < plan_.blocks.size(); ++i)
      blocks_.push_back(emitter_.newBlock());
    entries_ = builder_.CreateSwitch(
        builder_.CreateLoad(builder_.getInt32Ty(), emitter_.inWave(offsetof(Wave, resume))), blocks_[0]);
    for (size_t i = 0; i < plan_.blocks.size(); ++i) {
      emitter_.startBlock(blocks_[i]);
      for (const Phase& phase : plan_.blocks[i].phases) {
        for (ir::Value value : phase.serial)
          emitSerial(value);
        emitStrips(emitter_, phase);
      }
      emitTerminator(plan_.blocks[i]);
    }
  }

private:
  void emitSerial(ir::Value value) {
    const ir::Node& node = plan_.region[value];
    if (node.op == Op::Input)
      emitter_.define(value, emitter_.input(static_cast<ir::Input>(node.immediate)));
    else if (plan_.callOf[value] == ir::none)
      emitUniformArithmetic(value);
    else if (node.op == Op::ReadLane && plan_.varying[node[0]])
      emitReadLane(value);
    else if (node.op == Op::Footprint && static_cast<int32_t>(node.immediate) == anyStep)
      emitRange(value);
    else if (node.op == Op::StopIf)
      emitter_.either(builder_.CreateNot(emitter_.uniform(node[0])), [] {}, [&] { emitter_.callService(value); });
    else if (node.op == Op::Load && !plan_.varying[value])
      emitUniformLoad(emitter_, value);
    else if (plan_.patterns[value] == Pattern::Unknown)
      emitter_.callService(value);
    else
      emitStrips(emitter_, {.loads = {value}});
  }

  void emitUniformArithmetic(ir::Value value) {
    llvm::SmallVector<Value*, 3> operands;
    for (ir::Value operand : plan_.region[value].operands)
      operands.push_back(emitter_.uniform(operand));
    emitter_.define(value, emitArithmetic(builder_, plan_.region[value], operands));
  }

  void emitReadLane(ir::Value value) {
    const ir::Node& node = plan_.region[value];
    Value* lane = builder_.CreateAnd(emitter_.uniform(node[1]), plan_.region.waveSize - 1);
    Value* address = builder_.CreateGEP(builder_.getInt32Ty(), emitter_.inFrame(plan_.places[node[0]]), lane);
    emitter_.define(value, builder_.CreateLoad(builder_.getInt32Ty(), address));
  }

  void emitRange(ir::Value value) {
    llvm::Type* type = llvm::FixedVectorType::get(builder_.getInt32Ty(), plan_.region.waveSize);
    Value* indexes =
        builder_.CreateAlignedLoad(type, emitter_.inFrame(plan_.places[plan_.region[value][0]]), llvm::Align(64));
    const ir::Node pack{.op = Op::Pack};
    emitter_.define(value, emitArithmetic(builder_, pack,
                                          {builder_.CreateIntMinReduce(indexes, true),
                                           builder_.CreateIntMaxReduce(indexes, true)}));
  }

  void emitMove(const Move& move) {
    if (!move.to.varying())
      return emitter_.writeUniform(move.to, emitter_.readUniform(move.from));
    llvm::Type* lane = builder_.getIntNTy(move.to.type == Type::B64 ? 64 : 32);
    const unsigned lanes = plan_.region.waveSize;
    Value* wave = move.from.varying()
                      ? builder_.CreateAlignedLoad(llvm::FixedVectorType::get(lane, lanes), emitter_.inFrame(move.from),
                                                   llvm::Align(64))
                      : builder_.CreateVectorSplat(lanes, builder_.CreateSExt(emitter_.readUniform(move.from), lane));
    builder_.CreateAlignedStore(wave, emitter_.inFrame(move.to), llvm::Align(64));
  }

  void setField(size_t offset, Value* value) { builder_.CreateStore(value, emitter_.inWave(offset)); }

  void pause(const Edge& edge, const ir::Node& terminator, Status status) {
    llvm::ConstantInt* target = builder_.getInt32(edge.target);
    if (entries_->findCaseValue(target) == entries_->case_default())
      entries_->addCase(target, blocks_[edge.target]);
    setField(offsetof(Wave, resume), target);
    setField(offsetof(Wave, address), builder_.getInt32(terminator.address));
    emitter_.finish(status);
  }

  void emitEdge(const Edge& edge, const ir::Node& terminator) {
    for (const Move& move : edge.moves)
      emitMove(move);
    if (terminator.op == Op::Await || terminator.op == Op::Yield)
      return pause(edge, terminator, terminator.op == Op::Await ? Status::Waiting : Status::Slept);
    if (edge.cost == 0) {
      builder_.CreateBr(blocks_[edge.target]);
      return;
    }
    Value* budget = builder_.CreateLoad(builder_.getInt32Ty(), emitter_.inWave(offsetof(Wave, budget)));
    budget = builder_.CreateSub(budget, builder_.getInt32(edge.cost));
    setField(offsetof(Wave, budget), budget);
    llvm::BasicBlock* spent = emitter_.newBlock();
    builder_.CreateCondBr(builder_.CreateIsNotNeg(budget), blocks_[edge.target], spent,
                          llvm::MDBuilder(builder_.getContext()).createLikelyBranchWeights());
    builder_.SetInsertPoint(spent);
    pause(edge, terminator, Status::Preempted);
  }

  void emitTerminator(const BlockPlan& block) {
    const ir::Node& node = plan_.region[block.terminator];
    if (node.op == Op::End)
      return emitter_.finish(Status::Ended);
    if (node.op == Op::Exit) {
      setField(offsetof(Wave, target), emitter_.uniform(node[0]));
      setField(offsetof(Wave, address), builder_.getInt32(node.address));
      return emitter_.finish(Status::Exited);
    }
    if (node.op == Op::Branch) {
      llvm::BasicBlock *taken = emitter_.newBlock(), *notTaken = emitter_.newBlock();
      builder_.CreateCondBr(emitter_.uniform(node[0]), taken, notTaken);
      builder_.SetInsertPoint(notTaken);
      emitEdge(block.edges[1], node);
      builder_.SetInsertPoint(taken);
    }
    emitEdge(block.edges[0], node);
  }

  const Plan& plan_;
  Emitter emitter_;
  Builder& builder_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::SwitchInst* entries_ = nullptr;
};

} // namespace

void emitRegion(const Plan& plan, llvm::Function& function) { RegionEmitter(plan, function).run(); }

} // namespace drywave::engine::codegen
