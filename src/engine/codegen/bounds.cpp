// The checks that let generated code reach memory without a service. Whenever one fails the service runs instead, so
// they only need to be right when they pass. The service also refills the window that the check compares with.

#include "engine/codegen/emitter.h"
#include "engine/core/footprint.h"

#include <map>

namespace drywave::engine::codegen {
namespace {

using ir::none, ir::Op, ir::Space;
using llvm::Value;

/// Whether the bytes [begin, end) belong to the space, or to the window that the access used last.
Value* isInBounds(Emitter& emitter, ir::Value access, Value* begin, Value* end) {
  Builder& builder = emitter.builder;
  const ir::Node& node = emitter.region[access];
  if (node.as<ir::Access>().space == Space::Lds)
    return builder.CreateAnd(builder.CreateICmpSGE(begin, builder.getInt64(0)),
                             builder.CreateICmpSLE(end, emitter.input(ir::Input::LdsBytes)));
  const size_t window = (node.op == Op::Load ? offsetof(WindowCache, reads) : offsetof(WindowCache, writes)) +
                        emitter.plan.calls[emitter.plan.callOf[access]].window * sizeof(Window);
  Value* cache = builder.CreateLoad(builder.getPtrTy(), emitter.inWave(offsetof(Wave, windows)));
  auto bound = [&](size_t field) {
    return builder.CreateLoad(builder.getInt64Ty(), emitter.pointerTo(cache, window + field));
  };
  // Host addresses are positive. Comparing one end as signed and the other as unsigned rules out a range that wraps.
  return builder.CreateAnd(builder.CreateICmpSGE(begin, bound(offsetof(Window, begin))),
                           builder.CreateICmpULE(end, bound(offsetof(Window, end))));
}

Value* hostPointer(Emitter& emitter, Space space, Value* address) {
  Builder& builder = emitter.builder;
  if (space == Space::Lds)
    return builder.CreatePtrAdd(builder.CreateLoad(builder.getPtrTy(), emitter.inWave(offsetof(Wave, lds))), address);
  return builder.CreateIntToPtr(address, builder.getPtrTy());
}

/// The small constant that a uniform value adds to something else, and that something (none for zero).
std::pair<ir::Value, int64_t> splitConstant(const ir::Region& region, ir::Value value) {
  const ir::Node& node = region[value];
  const ir::Node& last = node.op == Op::Add ? region[node[1]] : node;
  const int64_t number =
      node.type == ir::Type::B64 ? static_cast<int64_t>(last.immediate) : static_cast<int32_t>(last.immediate);
  if (last.op != Op::Constant || number < -(1 << 16) || number > 1 << 16)
    return {value, 0};
  return {node.op == Op::Add ? node[0] : none, number};
}

/// Accesses that differ only by constants, as neighbours in a stencil or the steps of an unrolled loop do.
struct Group {
  struct Member {
    ir::Value access;
    int64_t baseConstant, biasConstant;
  };
  std::vector<Member> members;

  Value *origin = nullptr, *begin = nullptr, *end = nullptr;

  /// Adds the conditions for reaching the bytes [begin, end), and finds the origin of the members' addresses.
  void check(Emitter& emitter, Conditions& conditions) {
    Builder& builder = emitter.builder;
    const Member& first = members.front();
    const ir::Node& node = emitter.region[first.access];
    const auto access = node.as<ir::Access>();
    auto plus = [&](Value* value, int64_t number) { return builder.CreateAdd(value, builder.getInt64(number)); };
    auto extend = [&](Value* value) { return builder.CreateSExt(value, builder.getInt64Ty()); };

    // Everything is measured from the first member, whose operands are sure to be at hand.
    int64_t leastBias = 0, mostBias = 0, leastOffset = 0, mostEnd = 0;
    for (const Member& member : members) {
      const bool consecutive = emitter.plan.patterns[member.access] == Pattern::Consecutive;
      const unsigned bytes = emitter.region[member.access].as<ir::Access>().bytes;
      leastBias = std::min(leastBias, member.biasConstant - first.biasConstant);
      mostBias = std::max(mostBias, member.biasConstant - first.biasConstant +
                                        (consecutive ? (stripLanes - 1) * bytes >> access.shift : 0));
      leastOffset = std::min(leastOffset, offsetOf(member, access.shift));
      mostEnd = std::max(mostEnd, offsetOf(member, access.shift) + bytes * (consecutive ? stripLanes : 1));
    }

    Value* footprint = emitter.uniform(node[node.operands.size() - 1]);
    Value *lowest = extend(builder.CreateTrunc(footprint, builder.getInt32Ty())),
          *highest = builder.CreateAShr(footprint, 32);
    Value* bias = extend(emitter.uniform(node[ir::AccessBias]));
    Value* zero = builder.CreateAdd(emitter.uniform(node[ir::AccessBase]), builder.CreateShl(bias, access.shift));
    begin = plus(builder.CreateAdd(zero, builder.CreateShl(lowest, access.shift)), leastOffset);
    end = plus(builder.CreateAdd(zero, builder.CreateShl(highest, access.shift)), mostEnd);
    origin = hostPointer(emitter, access.space, zero);
    conditions.append({builder.CreateICmpSLE(lowest, highest), isInBounds(emitter, first.access, begin, end)});
    if (access.space == Space::Lds || emitter.region[node[ir::AccessIndex]].type == ir::Type::B64)
      return;
    // The sums above are only right if `index + bias` does not wrap in 32 bits.
    const int64_t floor = access.signedIndex ? INT32_MIN : 0;
    conditions.append(
        {builder.CreateICmpSGE(builder.CreateAdd(lowest, bias), builder.getInt64(floor - leastBias)),
         builder.CreateICmpSLE(builder.CreateAdd(highest, bias), builder.getInt64(floor + UINT32_MAX - mostBias))});
  }

  int64_t offsetOf(const Member& member, unsigned shift) const {
    return member.baseConstant - members.front().baseConstant +
           ((member.biasConstant - members.front().biasConstant) << shift);
  }
};

} // namespace

DirectAccesses::DirectAccesses(Emitter& emitter, const Phase& phase) {
  struct Key {
    Space space;
    bool store;
    std::array<ir::Value, 4> terms;
    uint8_t shift;
    bool signedIndex;
    auto operator<=>(const Key&) const = default;
  };
  std::map<Key, Group> groups;
  for (ir::Value value : llvm::concat<const ir::Value>(phase.loads, phase.stores)) {
    const ir::Node& node = emitter.region[value];
    const auto access = node.as<ir::Access>();
    const auto [base, baseConstant] = splitConstant(emitter.region, node[ir::AccessBase]);
    const auto [bias, biasConstant] = splitConstant(emitter.region, node[ir::AccessBias]);
    groups[{access.space,
            node.op == Op::Store,
            {node[ir::AccessIndex], node[node.operands.size() - 1], base, bias},
            access.shift,
            access.signedIndex}]
        .members.push_back({value, baseConstant, biasConstant});
  }
  for (auto& [key, group] : groups) {
    group.check(emitter, conditions_);
    for (const Group::Member& member : group.members)
      addresses_[member.access] = {group.origin, group.offsetOf(member, key.shift)};
  }

  for (ir::Value store : phase.stores)
    if (emitter.plan.patterns[store] == Pattern::Scattered)
      conditions_.push_back(emitter.builder.CreateIsNull(
          emitter.builder.CreateNot(emitter.uniform(emitter.region[store][ir::AccessMask]))));

  // A phase has at most one store to each space. No strip's store may change what a later strip loads.
  Builder& builder = emitter.builder;
  for (const auto& [key, written] : groups)
    for (const auto& [otherKey, read] : groups)
      if (key.store && !otherKey.store && key.space == otherKey.space)
        conditions_.push_back(builder.CreateOr(builder.CreateICmpULE(written.end, read.begin),
                                               builder.CreateICmpULE(read.end, written.begin)));
}

const DirectAccesses::Address* DirectAccesses::find(ir::Value access) const {
  const auto found = addresses_.find(access);
  return found == addresses_.end() ? nullptr : &found->second;
}

void emitUniformLoad(Emitter& emitter, ir::Value load) {
  Builder& builder = emitter.builder;
  const ir::Node& node = emitter.region[load];
  const auto access = node.as<ir::Access>();
  // The service reads a pair of dwords in one piece, which matters if other workgroups may be writing it.
  const bool mayTear = access.scope > ir::Scope::Workgroup && access.bytes > 4;
  if (mayTear || !hasWholeAddress(emitter.plan.calls[emitter.plan.callOf[load]]) ||
      !emitter.region.isAllOnes(node[ir::AccessRoom]))
    return emitter.callService(load);
  Value* address = builder.CreateZExt(emitter.uniform(node[ir::AccessIndex]), builder.getInt64Ty());
  auto direct = [&] {
    Value* memory = hostPointer(emitter, access.space, address);
    llvm::Type* type = builder.getIntNTy(8 * std::min<unsigned>(access.bytes, 4));
    for (ir::Value part : emitter.plan.results[load])
      if (part != none)
        emitter.writeUniform(emitter.plan.places[part],
                             builder.CreateAlignedLoad(
                                 type, emitter.pointerTo(memory, 4 * emitter.region[part].immediate), llvm::Align(1)));
  };
  emitter.either(isInBounds(emitter, load, address, builder.CreateAdd(address, builder.getInt64(access.bytes))), direct,
                 [&] { emitter.callService(load); });
}

} // namespace drywave::engine::codegen
