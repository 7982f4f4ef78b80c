// Compilers leave parts of registers undefined all the time: the high half beside a 16-bit value, the high word of an
// addend when only the low word of the sum is wanted, the inactive lanes of a mask. So the rules follow single bits
// through everything that moves or masks them, and only arithmetic spreads one undefined bit over others.
#include "check/dynamic/shadow.h"

namespace drywave::check {

using ir::Node, ir::Op, ir::Register, ir::Type, ir::Value;

namespace {

class Rules {
public:
  Rules(ir::Builder& builder, const Node& node, const ir::Operands& shadows)
      : builder_(builder), node_(node), shadows_(shadows) {}

  Value apply() {
    switch (node_.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul: { // Carries only go up.
      const Value lowest = either(shadows_[0], shadows_[1]);
      return either(lowest, builder_.binary(Op::Sub, constant(0), lowest));
    }
    case Op::And:
      return unlessDecided(node_[0], node_[1]);
    case Op::Or:
      return unlessDecided(inverted(builder_, node_[0]), inverted(builder_, node_[1]));
    case Op::Xor:
      return either(shadows_[0], shadows_[1]);
    case Op::Shl:
    case Op::ShrU:
    case Op::ShrS:
      return movedBy(bitsOf(node_.type));
    case Op::ReadLane:
    case Op::Shuffle:
      return movedBy(builder_.region().waveSize);
    case Op::Eq:
      return ofEquality();
    case Op::Select:
      return ofSelect();
    case Op::Merge:
      return same({node_[0], shadows_[1], shadows_[2]});
    case Op::Ballot:
      return same({shadows_[0], node_[1]});
    case Op::Scatter:
      return same({shadows_[0], node_[1], node_[2]});
    case Op::ExtendU:
    case Op::ExtendS:
    case Op::Low:
    case Op::High:
    case Op::Pack:
    case Op::ReverseBits:
    case Op::Copy:
    case Op::Spread:
      return same(shadows_);
    case Op::Matrix: // A float of all ones is a NaN, which reaches just the results that depend on it.
      return same(shadows_);
    case Op::FNeg:
    case Op::FAbs:
      return bitsRead(0);
    case Op::Apply:
      return byExperiment();
    default:
      return ofEverything();
    }
  }

private:
  Value constant(uint64_t bits) { return builder_.constant(node_.type, bits); }
  Value either(Value a, Value b) { return builder_.binary(Op::Or, a, b); }
  Value both(Value a, Value b) { return builder_.binary(Op::And, a, b); }
  Value differing(Value a, Value b) { return builder_.binary(Op::Xor, a, b); }
  Value same(ir::Operands operands) { return builder_.add(node_.op, node_.type, std::move(operands), node_.immediate); }

  /// A defined zero in `a` or `b` decides the bit.
  Value unlessDecided(Value a, Value b) {
    return either(both(shadows_[0], either(shadows_[1], b)), both(a, shadows_[1]));
  }

  /// For an operation whose second operand, modulo `positions`, says where the first goes.
  Value movedBy(unsigned positions) {
    const Value unknown = isAnySet(builder_, both(shadows_[1], builder_.constant(Type::B32, positions - 1)));
    return either(same({shadows_[0], node_[1]}), allBitsIf(builder_, node_.type, unknown));
  }

  /// One defined bit that differs decides it.
  Value ofEquality() {
    const Value undefined = either(shadows_[0], shadows_[1]);
    const Value decided = isAnySet(builder_, both(differing(node_[1], node_[0]), inverted(builder_, undefined)));
    return both(isAnySet(builder_, undefined), inverted(builder_, decided));
  }

  Value ofSelect() {
    const Value inDoubt = either(differing(node_[1], node_[2]), either(shadows_[1], shadows_[2]));
    return same({shadows_[0], inDoubt, same({node_[0], shadows_[1], shadows_[2]})});
  }

  /// Nothing is known of a lane function, so it is tried again with the undefined bits flipped.
  Value byExperiment() {
    ir::Operands flipped;
    for (unsigned index = 0; index < shadows_.size(); ++index)
      flipped.push_back(differing(node_[index], shadows_[index]));
    return differing(same(node_.operands), same(std::move(flipped)));
  }

  Value bitsRead(unsigned index) {
    const bool isInteger =
        node_.op == Op::FFromU32 || node_.op == Op::FFromS32 || (node_.op == Op::FScale && index == 1);
    const bool isHalf = isFloat(node_.op) && !isInteger && node_.inputMode().format == ir::Format::F16;
    return isHalf ? both(shadows_[index], builder_.constant(Type::B32, 0xffff)) : shadows_[index];
  }

  Value ofEverything() {
    // Shadows of one type are joined before they are tested.
    std::array<Value, 4> byType;
    byType.fill(ir::none);
    for (unsigned index = 0; index < shadows_.size(); ++index) {
      const Value bits = bitsRead(index);
      Value& joined = byType[std::to_underlying(builder_[bits].type)];
      joined = joined == ir::none ? bits : either(joined, bits);
    }
    Value undefined = builder_.constant(Type::B1, 0);
    for (const Value joined : byType)
      if (joined != ir::none)
        undefined = either(undefined, isAnySet(builder_, joined));
    return allBitsIf(builder_, node_.type, undefined);
  }

  ir::Builder& builder_;
  const Node& node_;
  const ir::Operands& shadows_;
};

/// The other scalar registers are the hardware's, or count as used as soon as they are written.
bool hasShadow(Register place) {
  return place.file == Register::File::Vector || place.number <= Register::VccHigh || place.number == Register::Scc;
}

/// The shadows of scalars are never kept in memory, so they cannot be indexed.
bool isIndexedScalar(Register place) { return place.file == Register::File::Scalar && place.reach != 0; }

} // namespace

Value shadowOf(ir::Builder& builder, const Node& node, const ir::Operands& shadows) {
  return Rules(builder, node, shadows).apply();
}

Value inverted(ir::Builder& builder, Value bits) {
  return builder.binary(Op::Xor, bits, builder.constant(builder[bits].type, ~0ULL));
}

Value isAnySet(ir::Builder& builder, Value bits) {
  const Type type = builder[bits].type;
  return type == Type::B1 ? bits : inverted(builder, builder.add(Op::Eq, Type::B1, {bits, builder.constant(type, 0)}));
}

Value allBitsIf(ir::Builder& builder, Type type, Value condition) {
  if (type == Type::B1)
    return condition;
  return builder.add(Op::Select, type, {condition, builder.constant(type, ~0ULL), builder.constant(type, 0)});
}

// Registers start as zeros. They hold their shadows inverted, so that makes them all undefined.

Value ShadowRegisters::get(const Node& read) {
  const auto place = read.as<Register>();
  if (!hasShadow(place) || isIndexedScalar(place))
    return builder_.constant(read.type, 0);
  return inverted(builder_, builder_.add(Op::GetRegister, read.type, read.operands, immediateOf(shadowOf(place))));
}

void ShadowRegisters::set(const Node& write, Value shadow) {
  const auto place = write.as<Register>();
  if (isIndexedScalar(place)) {
    for (auto number = place.number; number < place.number + place.reach; ++number)
      builder_.add(Op::SetRegister, Type::None, {builder_.constant(Type::B32, ~0ULL)},
                   immediateOf(shadowOf({.number = number})));
  } else if (hasShadow(place)) {
    ir::Operands operands = write.operands;
    operands[0] = inverted(builder_, shadow);
    builder_.add(Op::SetRegister, Type::None, std::move(operands), immediateOf(shadowOf(place)));
  }
}

Register ShadowRegisters::shadowOf(Register place) const {
  place.number += place.file == Register::File::Vector ? vectorRegisters_ : unsigned{Register::ScalarCount};
  return place;
}

} // namespace drywave::check
