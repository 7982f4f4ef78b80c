// Values that move between lanes. With two lanes a thread, a shuffle may need four of the hardware's: each lane can ask
// for either lane of any thread. But most patterns are known when the kernel is compiled, and need two or none.

#include "engine/lane/warp.h"
#include "ir/evaluate.h"

namespace drywave::engine::lane {
namespace {

using ir::Op;
using llvm::Value;

/// A value in each lane of the wave.
using Table = std::array<uint64_t, 64>;

/// Works out the values that depend on nothing but the lane's number.
class Tabulation {
public:
  explicit Tabulation(const ir::Region& region) : region_(region) {}

  std::optional<Table> of(ir::Value value) {
    if (const auto known = tables_.find(value); known != tables_.end())
      return known->second;
    const ir::Node& node = region_[value];
    const bool isPlain = node.op == Op::Constant || node.op == Op::LaneId || node.op == Op::Spread ||
                         node.op == Op::Merge || (isPrimitive(node) && !isFloat(node.op));
    if (!isPlain || --patience_ < 0)
      return std::nullopt;
    llvm::SmallVector<Table, 3> operands;
    for (const ir::Value operand : node.operands) {
      const std::optional<Table> table = of(operand);
      if (!table)
        return std::nullopt;
      operands.push_back(*table);
    }
    Table table{};
    for (unsigned lane = 0; lane < region_.waveSize; ++lane)
      table[lane] = in(lane, node, operands);
    return tables_[value] = table;
  }

private:
  uint64_t in(unsigned lane, const ir::Node& node, llvm::ArrayRef<Table> operands) const {
    std::array<uint64_t, 3> numbers{};
    for (size_t i = 0; i < operands.size(); ++i)
      numbers[i] = operands[i][lane];
    switch (node.op) {
    case Op::Constant:
      return node.immediate;
    case Op::LaneId:
      return lane;
    case Op::Spread:
      return numbers[0] >> lane & 1;
    case Op::Merge:
      return numbers[(numbers[0] >> lane & 1) != 0 ? 1 : 2];
    default:
      return evaluate(region_, node, numbers);
    }
  }

  const ir::Region& region_;
  llvm::DenseMap<ir::Value, Table> tables_;
  int patience_ = 200;
};

class Movement {
public:
  Movement(Warp& warp, const ir::Node& node)
      : warp_(warp), builder_(warp.builder), node_(node), threads_(warp.backend.warpSize) {}

  /// `lane` is uniform.
  Value* read(ir::Value source, Value* lane) {
    return byDwords(eitherLane(source, isSecond(lane)),
                    [&](Value* dword) { return warp_.backend.broadcast(dword, threadOf(lane)); });
  }

  Lanes shuffle() {
    const std::optional<Table> table = Tabulation(warp_.region).of(node_[1]);
    return warp_.eachLane([&](unsigned lane) {
      Value* from = warp_.in(lane, node_[1]);
      if (warp_.lanesPerThread == 1)
        return fetch(warp_.in(0, node_[0]), from);
      return table ? shuffleBy(std::span(*table).subspan(size_t{lane} * threads_, threads_), from) : fetchEither(from);
    });
  }

  /// Each lane of the mask in turn tells all the others where its value goes.
  Lanes scatter() {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    auto* loop = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    llvm::SmallVector<llvm::PHINode*> carried;
    for (unsigned i = 0; i <= warp_.lanesPerThread; ++i) {
      carried.push_back(builder_.CreatePHI(builder_.getInt32Ty(), 2));
      carried.back()->addIncoming(builder_.getInt32(0), before);
    }
    Value *sender = carried.back(), *mask = warp_.uniform(node_[2]);
    Value* sends = builder_.CreateTrunc(builder_.CreateLShr(mask, builder_.CreateZExt(sender, mask->getType())),
                                        builder_.getInt1Ty());
    Value *sent = read(node_[0], sender), *to = builder_.CreateAnd(read(node_[1], sender), warp_.region.waveSize - 1);
    Lanes received = warp_.eachLane([&](unsigned lane) {
      Value* arrives = builder_.CreateAnd(sends, builder_.CreateICmpEQ(to, warp_.laneId(lane)));
      Value* kept = builder_.CreateSelect(arrives, sent, carried[lane]);
      carried[lane]->addIncoming(kept, loop);
      return kept;
    });
    Value* next = builder_.CreateAdd(sender, builder_.getInt32(1));
    carried.back()->addIncoming(next, loop);
    auto* after = llvm::BasicBlock::Create(builder_.getContext(), "", before->getParent());
    builder_.CreateCondBr(builder_.CreateICmpULT(next, builder_.getInt32(warp_.region.waveSize)), loop, after);
    builder_.SetInsertPoint(after);
    return received;
  }

private:
  Value* threadOf(Value* lane) { return builder_.CreateAnd(lane, threads_ - 1); }
  Value* isSecond(Value* lane) { return builder_.CreateIsNotNull(builder_.CreateAnd(lane, threads_)); }
  Value* eitherLane(ir::Value source, Value* second) {
    Value* first = warp_.in(0, source);
    return warp_.lanesPerThread == 1 ? first : builder_.CreateSelect(second, warp_.in(1, source), first);
  }

  Value* byDwords(Value* value, llvm::function_ref<Value*(Value*)> move) {
    llvm::Type* type = value->getType();
    auto moved = [&](Value* part) {
      return builder_.CreateZExtOrTrunc(move(builder_.CreateZExtOrTrunc(part, builder_.getInt32Ty())), type);
    };
    Value* low = moved(value);
    return type->isIntegerTy(64) ? builder_.CreateOr(low, builder_.CreateShl(moved(builder_.CreateLShr(value, 32)), 32))
                                 : low;
  }

  Value* fetch(Value* value, Value* lane) {
    return byDwords(value, [&](Value* dword) { return warp_.backend.shuffle(dword, threadOf(lane)); });
  }

  Value* fetchEither(Value* lane) {
    Value* first = fetch(warp_.in(0, node_[0]), lane);
    Value* second = fetch(warp_.in(1, node_[0]), lane);
    return builder_.CreateSelect(isSecond(lane), second, first);
  }

  /// If no thread is asked for both its lanes, each can choose what it offers.
  Value* shuffleBy(std::span<const uint64_t> wanted, Value* lane) {
    std::array<uint32_t, 2> asked{};
    bool staysInThread = true;
    for (unsigned thread = 0; thread < threads_; ++thread) {
      asked[wanted[thread] / threads_ % 2] |= 1U << wanted[thread] % threads_;
      staysInThread &= wanted[thread] % threads_ == thread;
    }
    if ((asked[0] & asked[1]) != 0)
      return fetchEither(lane);
    Value* second = asked[0] == 0 || asked[1] == 0
                        ? builder_.getInt1(asked[0] == 0)
                        : builder_.CreateTrunc(builder_.CreateLShr(builder_.getInt32(asked[1]), warp_.backend.thread()),
                                               builder_.getInt1Ty());
    Value* offered = eitherLane(node_[0], second);
    return staysInThread ? offered : fetch(offered, lane);
  }

  Warp& warp_;
  Builder& builder_;
  const ir::Node& node_;
  unsigned threads_;
};

} // namespace

Lanes moveAcrossLanes(Warp& warp, ir::Value value) {
  const ir::Node& node = warp.region[value];
  Movement movement(warp, node);
  if (node.op == Op::Scatter)
    return movement.scatter();
  if (!warp.varying[node[0]])
    return {warp.uniform(node[0])};
  return warp.varying[value] ? movement.shuffle() : Lanes{movement.read(node[0], warp.uniform(node[1]))};
}

} // namespace drywave::engine::lane
