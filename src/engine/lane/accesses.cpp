// Describes accesses to a back end: each lane's address and whether it takes part, in one space at a time.

#include "engine/lane/warp.h"

#include <map>

namespace drywave::engine::lane {
namespace {

using ir::Op, ir::Space;
using llvm::Value;

class Batch {
public:
  explicit Batch(Warp& warp) : warp_(warp), region_(warp.region), builder_(warp.builder) {}

  void emit(std::span<const ir::Value> accesses) {
    for (const ir::Value access : accesses)
      if (Transfer transfer = describe(access); transfer.space == Space::Flat)
        addEachSpace(transfer);
      else
        transfers_.push_back(std::move(transfer));

    if (region_[accesses.front()].op == Op::Load)
      warp_.backend.transfer(transfers_);
    else
      for (Transfer& transfer : transfers_)
        warp_.backend.transfer(transfer);
    for (const ir::Value access : accesses)
      collectResults(access);
  }

private:
  Transfer describe(ir::Value access) {
    const ir::Node& node = region_[access];
    const bool once = node.op == Op::Load && !warp_.varying[access];
    Transfer transfer{access, &node, node.as<ir::Access>().space, {}};
    for (unsigned lane = 0; lane < (once ? 1 : warp_.lanesPerThread); ++lane) {
      Transfer::Lane& part = transfer.lanes.emplace_back();
      part.active = takesPart(once ? ir::none : lane, node[ir::AccessMask]);
      part.address = addressIn(lane, node);
      const ir::Node& room = region_[node[ir::AccessRoom]];
      if (room.op != Op::Constant || room.immediate < transfer.access().bytes)
        part.room = warp_.in(lane, node[ir::AccessRoom]);
      for (unsigned i = ir::AccessData; i < node.operands.size(); ++i)
        part.data.push_back(warp_.in(lane, node[i]));
    }
    return transfer;
  }

  /// With no lane: whether any does.
  Value* takesPart(unsigned lane, ir::Value mask) {
    Value*& known = conditions_[{lane, mask}];
    if (known == nullptr)
      known = lane == ir::none ? builder_.CreateNot(warp_.isEmpty(mask)) : warp_.isIn(lane, mask);
    return known;
  }

  /// Takes a constant term out of `sum`, which becomes `none` if nothing is left.
  uint64_t takeConstant(ir::Value& sum) const {
    const ir::Node& node = region_[sum];
    if (node.op == Op::Constant) {
      sum = ir::none;
      return node.immediate;
    }
    if (node.op != Op::Add || !region_.isConstant(node[1]))
      return 0;
    sum = node[0];
    return region_[node[1]].immediate;
  }

  /// Addresses that differ by a constant come out as one value plus each constant, so that they can be checked as one.
  Value* addressIn(unsigned lane, const ir::Node& node) {
    const auto access = node.as<ir::Access>();
    const bool isNarrow = access.space == Space::Lds || access.space == Space::Scratch;
    ir::Value base = node[ir::AccessBase], index = node[ir::AccessIndex], bias = node[ir::AccessBias];
    uint64_t offset = takeConstant(base);
    if (isNarrow || region_[index].type == ir::Type::B64)
      offset += (takeConstant(bias) + takeConstant(index)) << access.shift;

    llvm::Type* type = isNarrow ? builder_.getInt32Ty() : builder_.getInt64Ty();
    Value*& shared = addresses_[{lane, base, index, bias, access.shift, access.signedIndex, isNarrow}];
    if (shared == nullptr) {
      auto term = [&](ir::Value value) { return value == ir::none ? nullptr : warp_.in(lane, value); };
      Value* distance = sum(term(index), term(bias));
      if (distance != nullptr)
        distance = builder_.CreateShl(builder_.CreateIntCast(distance, type, access.signedIndex), access.shift);
      shared = sum(term(base), distance);
    }
    return sum(shared, llvm::ConstantInt::get(type, isNarrow ? static_cast<uint32_t>(offset) : offset));
  }

  /// Either may be null.
  Value* sum(Value* a, Value* b) { return a == nullptr ? b : b == nullptr ? a : builder_.CreateAdd(a, b); }

  void addEachSpace(const Transfer& flat) {
    auto isIn = [&](Value* address, uint64_t aperture) {
      return builder_.CreateICmpEQ(builder_.CreateLShr(address, 32), builder_.getInt64(aperture >> 32));
    };
    for (const Space space : {Space::Global, Space::Lds, Space::Scratch}) {
      Transfer& transfer = transfers_.emplace_back(flat);
      transfer.space = space;
      for (Transfer::Lane& lane : transfer.lanes) {
        Value *lds = isIn(lane.address, ir::ldsAperture), *scratch = isIn(lane.address, ir::scratchAperture);
        Value* here = space == Space::Lds       ? lds
                      : space == Space::Scratch ? scratch
                                                : builder_.CreateNot(builder_.CreateOr(lds, scratch));
        lane.active = builder_.CreateAnd(lane.active, here);
        if (space != Space::Global)
          lane.address = builder_.CreateTrunc(lane.address, builder_.getInt32Ty());
      }
    }
  }

  void collectResults(ir::Value access) {
    llvm::SmallVector<Lanes> results;
    for (const Transfer& transfer : transfers_) {
      if (transfer.value != access)
        continue;
      results.resize(transfer.lanes[0].results.size(), Lanes(transfer.lanes.size()));
      for (const auto [number, lane] : llvm::enumerate(transfer.lanes))
        for (size_t i = 0; i < results.size(); ++i) {
          Value*& result = results[i][number];
          result = result == nullptr ? lane.results[i] : builder_.CreateSelect(lane.active, lane.results[i], result);
        }
    }
    if (region_[access].op == Op::Atomic)
      warp_.values[access] = results[0];
    else
      warp_.setResults(access, results);
  }

  Warp& warp_;
  const ir::Region& region_;
  Builder& builder_;
  std::vector<Transfer> transfers_;
  std::map<std::pair<unsigned, ir::Value>, Value*> conditions_;
  std::map<std::array<uint32_t, 7>, Value*> addresses_;
};

} // namespace

void emitAccesses(Warp& warp, std::span<const ir::Value> accesses) { Batch(warp).emit(accesses); }

} // namespace drywave::engine::lane
