#include "engine/lane/warp.h"

#include "ir/analysis.h"

namespace drywave::engine::lane {
namespace {

using ir::Op;

std::vector<bool> findMasksFromBallots(const ir::Region& region, const std::vector<bool>& varying) {
  std::vector<bool> found(region.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (ir::Value value = 0; value < region.size(); ++value) {
      const ir::Node& node = region[value];
      const bool combines = isBetween(node.op, Op::And, Op::Xor) || node.op == Op::Select || node.op == Op::Phi;
      const bool fromBallot = combines && llvm::any_of(node.operands, [&](ir::Value mask) { return found[mask]; });
      if (!found[value] && !varying[value] && (node.op == Op::Ballot || fromBallot))
        found[value] = changed = true;
    }
  }
  return found;
}

} // namespace

Warp::Warp(const ir::Region& region, Backend& backend)
    : region(region), backend(backend), builder(backend.builder), lanesPerThread(region.waveSize / backend.warpSize),
      varying(findVarying(region)), hasConditions(findMasksFromBallots(region, varying)), values(region.size()),
      conditions(region.size()) {
  for (ir::Value value = 0; value < region.size(); ++value) {
    const ir::Node& node = region[value];
    if (node.op == Op::Constant)
      values[value] = {builder.getIntN(bitsOf(node.type), node.immediate)};
    else if (node.op == Op::Part)
      parts_[node[0]].push_back(value);
  }
}

llvm::Value* Warp::in(unsigned lane, ir::Value value) const { return values[value][varying[value] ? lane : 0]; }

llvm::Value* Warp::isIn(unsigned lane, ir::Value mask) const {
  if (hasConditions[mask])
    return conditions[mask][lane];
  llvm::Type* word = builder.getIntNTy(backend.warpSize);
  llvm::Value* bits = builder.CreateTrunc(builder.CreateLShr(uniform(mask), uint64_t{lane} * backend.warpSize), word);
  if (auto* known = llvm::dyn_cast<llvm::ConstantInt>(bits); known && (known->isZero() || known->isMinusOne()))
    return builder.getInt1(!known->isZero());
  if (llvm::Value* bit = backend.arithmetic({.op = Op::Spread, .type = ir::Type::B1}, {bits}))
    return bit;
  llvm::Value* own = builder.CreateShl(llvm::ConstantInt::get(word, 1), builder.CreateZExt(backend.thread(), word));
  return builder.CreateIsNotNull(builder.CreateAnd(bits, own));
}

llvm::Value* Warp::isEmpty(ir::Value mask) const {
  return hasConditions[mask] ? builder.CreateNot(backend.any(builder.CreateOr(conditions[mask])))
                             : builder.CreateIsNull(uniform(mask));
}

llvm::Value* Warp::laneId(unsigned lane) const {
  return builder.CreateOr(backend.thread(), uint64_t{lane} * backend.warpSize);
}

Lanes Warp::eachLane(llvm::function_ref<llvm::Value*(unsigned)> make, bool varies) const {
  Lanes lanes;
  for (unsigned lane = 0; lane < (varies ? lanesPerThread : 1); ++lane)
    lanes.push_back(make(lane));
  return lanes;
}

void Warp::setResults(ir::Value whole, llvm::ArrayRef<Lanes> results) {
  for (const ir::Value part : parts_.lookup(whole))
    values[part] = results[region[part].immediate];
}

} // namespace drywave::engine::lane
