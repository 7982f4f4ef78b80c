// Local rewrites, applied to every pure node as it is built. Most exist to see through the way that the machine
// spells things: masks kept in integers, ids packed into one register, registers spilled to lanes.

#include "ir/peephole.h"

#include "ir/evaluate.h"
#include "ir/float_expression.h"
#include "ir/known_bits.h"
#include "ir/masks.h"

namespace drywave::ir {
namespace {

bool isCommutative(Op op) {
  return op == Op::Add || isBetween(op, Op::Mul, Op::Xor) || isBetween(op, Op::MinU, Op::Eq);
}

class Peephole {
public:
  Peephole(Builder& builder, Node& node) : builder_(builder), region_(builder.region()), node_(node) {
    if (isCommutative(node.op) && rank(node[0]) > rank(node[1]))
      std::swap(node.operands[0], node.operands[1]);
    a_ = node[0];
    b_ = node.operands.size() > 1 ? node[1] : none;
  }

  Value run() {
    if (Value folded = fold(); folded != none)
      return folded;
    switch (node_.op) {
    case Op::Copy:
      return a_;
    case Op::Add:
      return add();
    case Op::Sub:
      return subtract();
    case Op::Mul:
      return multiply();
    case Op::And:
      return bitAnd();
    case Op::Or:
      return bitOr();
    case Op::Xor:
      return bitXor();
    case Op::Shl:
    case Op::ShrU:
    case Op::ShrS:
      return shift();
    case Op::Eq:
      return equal();
    case Op::LessU:
      return lessUnsigned();
    case Op::Select:
      return select();
    case Op::ExtendU:
      return is(a_, Op::Low) && bits(at(a_)[0]) >> 32 == 0 ? at(a_)[0] : none;
    case Op::Low:
    case Op::High:
      return half();
    case Op::Pack:
      return recoverWide(builder_, a_, b_);
    case Op::FMin:
    case Op::FMax:
      return extremeOfOne();
    case Op::Spread:
      return spread();
    case Op::Merge:
      return merge();
    case Op::Ballot:
      return ballot();
    case Op::ReadLane:
      return readLane();
    case Op::Shuffle:
      return region_.isConstant(a_) || is(b_, Op::LaneId) ? a_ : none;
    default:
      return none;
    }
  }

private:
  const Node& at(Value value) const { return region_[value]; }
  bool is(Value value, Op op) const { return at(value).op == op; }
  bool isConstant(Value value) const { return region_.isConstant(value); }
  /// Whether `value` is `op` with a constant second operand.
  bool isByConstant(Value value, Op op) const { return is(value, op) && isConstant(at(value)[1]); }
  uint64_t number(Value constant) const { return at(constant).immediate; }
  uint64_t bits(Value value) const { return builder_.possibleBits(value); }
  uint64_t rank(Value value) const { return isConstant(value) ? uint64_t{1} << 32 | value : value; }
  Value constant(uint64_t number) { return builder_.constant(node_.type, number); }
  Value make(Op op, Operands operands) { return builder_.add(op, node_.type, std::move(operands)); }
  Value negate(Value condition) { return builder_.binary(Op::Xor, condition, builder_.constant(Type::B1, 1)); }
  /// The operand of `value` that is not `one`, if `value` is `op` on it; else none.
  Value partner(Value value, Op op, Value one) const {
    const Node& node = at(value);
    return node.op != op || !node.operands.contains(one) ? none : node[node[0] == one ? 1 : 0];
  }

  Value fold() {
    if (node_.type != Type::None && possibleBitsOf(builder_, node_) == 0)
      return constant(0);
    std::array<uint64_t, 3> numbers{};
    if (!isPrimitive(node_))
      return none;
    for (unsigned i = 0; i < node_.operands.size(); ++i) {
      if (!isConstant(node_[i]))
        return none;
      numbers[i] = number(node_[i]);
    }
    const uint64_t result = evaluate(region_, node_, numbers);
    // Which NaN the host computes is not defined, so leave those to canonicaliseNans.
    const bool computed = isBetween(node_.op, Op::FAdd, Op::FConvert);
    const bool nan = node_.mode.format == Format::F16   ? (result & 0x7fff) > 0x7c00
                     : node_.mode.format == Format::F32 ? std::isnan(fromBits<float>(result))
                                                        : std::isnan(fromBits<double>(result));
    return computed && nan ? none : constant(result);
  }

  Value add() {
    if (region_.isConstant(b_, 0))
      return a_;
    if (isConstant(b_) && isByConstant(a_, Op::Add))
      return make(Op::Add, {at(a_)[0], constant(number(b_) + number(at(a_)[1]))});
    // The two halves of a lane count add up to the lane number.
    return is(b_, Op::Sub) && at(b_)[1] == a_ ? at(b_)[0] : none;
  }

  Value subtract() {
    if (a_ == b_)
      return constant(0);
    if (Value rest = partner(a_, Op::Add, b_); rest != none)
      return rest;
    if (isConstant(b_))
      return make(Op::Add, {a_, constant(-number(b_))});
    if (isByConstant(b_, Op::Add) && (a_ == at(b_)[0] || (isByConstant(a_, Op::Add) && at(a_)[0] == at(b_)[0])))
      return make(Op::Sub, {make(Op::Sub, {a_, at(b_)[0]}), at(b_)[1]});
    return none;
  }

  Value multiply() {
    if (isConstant(b_) && std::has_single_bit(number(b_)))
      return make(Op::Shl, {a_, builder_.constant(Type::B32, std::countr_zero(number(b_)))});
    return none;
  }

  Value bitAnd() {
    if (isSubset(region_, a_, b_))
      return a_;
    if (isSubset(region_, b_, a_))
      return b_;
    if (!isConstant(b_))
      return none;
    if ((bits(a_) & ~number(b_)) == 0)
      return a_;
    if (isByConstant(a_, Op::And))
      return make(Op::And, {at(a_)[0], constant(number(b_) & number(at(a_)[1]))});
    if (Value field = fieldOf(a_, number(b_)); field != none)
      return make(Op::And, {field, b_});
    return none;
  }

  /// If only one side of an Or can reach the `wanted` bits, that side.
  Value fieldOf(Value value, uint64_t wanted) const {
    if (is(value, Op::Or))
      for (unsigned side : {0U, 1U})
        if ((bits(at(value)[side]) & wanted) == 0)
          return at(value)[1 - side];
    return none;
  }

  Value bitOr() {
    for (auto [x, y] : {std::pair{a_, b_}, std::pair{b_, a_}}) {
      if (isSubset(region_, x, y))
        return y;
      // Where branches join: (e ^ y) | y and (e & ~y) | y are both e | y.
      if (Value before = partner(x, Op::Xor, y); before != none)
        return make(Op::Or, {before, y});
      if (is(x, Op::And))
        for (unsigned side : {0U, 1U})
          if (complemented(region_, at(x)[side]) == y)
            return make(Op::Or, {at(x)[1 - side], y});
    }
    return none;
  }

  Value bitXor() {
    if (region_.isConstant(b_, 0))
      return a_;
    if (a_ == b_)
      return constant(0);
    if (Value rest = partner(a_, Op::Xor, b_); rest != none)
      return rest;
    return partner(b_, Op::Xor, a_);
  }

  Value shift() {
    if (!isConstant(b_))
      return none;
    const unsigned width = bitsOf(node_.type), count = number(b_) % width;
    auto shifted = [&](Op op, Value x, unsigned n) { return make(op, {x, builder_.constant(Type::B32, n)}); };
    if (count == 0)
      return a_;
    if (count != number(b_))
      return shifted(node_.op, a_, count);
    if (node_.op != Op::ShrS && isByConstant(a_, node_.op)) {
      const unsigned total = count + number(at(a_)[1]);
      return total < width ? shifted(node_.op, at(a_)[0], total) : constant(0);
    }
    if (node_.op == Op::Shl)
      return none;
    if (is(a_, Op::Pack) && region_.isConstant(at(a_)[0], 0) && count <= 32)
      return shifted(Op::Shl, make(node_.op == Op::ShrS ? Op::ExtendS : Op::ExtendU, {at(a_)[1]}), 32 - count);
    if (node_.op == Op::ShrS)
      return none;
    if (isByConstant(a_, Op::Shl) && at(a_)[1] == b_)
      return make(Op::And, {at(a_)[0], constant(allOnes(node_.type) >> count)});
    if (Value field = fieldOf(a_, ~0ULL << count); field != none)
      return shifted(Op::ShrU, field, count);
    if (is(a_, Op::Or) && isByConstant(at(a_)[1], Op::Shl) && (bits(at(a_)[0]) & bits(at(a_)[1])) == 0)
      return make(Op::Or, {shifted(Op::ShrU, at(a_)[0], count), shifted(Op::ShrU, at(a_)[1], count)});
    return none;
  }

  Value equal() {
    if (a_ == b_)
      return constant(1);
    if (!isConstant(b_))
      return none;
    if ((number(b_) & ~bits(a_)) != 0)
      return constant(0);
    const Node& choice = at(a_);
    if (choice.op == Op::Select && isConstant(choice[1]) && isConstant(choice[2]))
      return make(Op::Select, {choice[0], constant(choice[1] == b_), constant(choice[2] == b_)});
    return none;
  }

  /// Whether float arithmetic in `format` made `value`, so that its only NaN is a quiet one.
  bool isQuiet(Value value, Format format, unsigned depth = 3) const {
    const Node& node = at(value);
    if (node.op == Op::Select || node.op == Op::Merge)
      return depth > 0 && isQuiet(node[1], format, depth - 1) && isQuiet(node[2], format, depth - 1);
    if (!isFloat(node.op) || node.mode.format != format)
      return false;
    if (node.op == Op::FNeg || node.op == Op::FAbs)
      return isQuiet(node[0], format, depth);
    return isBetween(node.op, Op::FAdd, Op::FFromS32) || node.op >= Op::FCanonical;
  }

  /// Min and max look for a signalling NaN as `quiet NaN < (magnitude ^ quiet bit)`.
  bool looksForSignalInQuietFloat() const {
    if (!isConstant(a_) || !isByConstant(b_, Op::Xor))
      return false;
    const uint64_t quietBit = number(at(b_)[1]), magnitudeBits = number(a_) + quietBit - 1;
    Value x = at(b_)[0];
    if (isByConstant(x, Op::And) && number(at(x)[1]) == magnitudeBits)
      x = at(x)[0];
    else if ((bits(x) & ~magnitudeBits) != 0)
      return false;
    for (Format format : {Format::F16, Format::F32, Format::F64})
      if (const uint64_t infinite = encodeFloat(INFINITY, format);
          quietBit == (infinite & -infinite) / 2 && number(a_) == infinite + quietBit)
        return isQuiet(x, format);
    return false;
  }

  /// The min or max of one value only flushes it and quietens a NaN, which a product does for less.
  Value extremeOfOne() {
    if (a_ != b_)
      return none;
    const Value one = constant(encodeFloat(1, node_.mode.format));
    return builder_.add({.op = Op::FMul, .type = node_.type, .mode = node_.mode, .operands = {a_, one}});
  }

  Value lessUnsigned() {
    if (a_ == b_ || region_.isConstant(b_, 0) || looksForSignalInQuietFloat())
      return constant(0);
    return isConstant(b_) && bits(a_) < number(b_) ? constant(1) : none;
  }

  Value select() {
    const Value then = node_[1], otherwise = node_[2];
    if (isConstant(a_))
      return number(a_) != 0 ? then : otherwise;
    if (then == otherwise)
      return then;
    if (Value opposite = complemented(region_, a_); opposite != none)
      return make(Op::Select, {opposite, otherwise, then});
    if (node_.type == Type::B1 && isConstant(then) && isConstant(otherwise))
      return number(then) != 0 ? a_ : negate(a_);
    return none;
  }

  Value half() {
    const bool low = node_.op == Op::Low;
    const Node& whole = at(a_);
    if (whole.op == Op::Pack)
      return whole[low ? 0 : 1];
    if (whole.op == Op::ExtendU || whole.op == Op::ExtendS)
      return low ? whole[0] : make(Op::ShrS, {whole[0], constant(31)}); // The high half of ExtendU has been folded.
    return none;
  }

  /// Whether a few logic operations lead from `mask` to conditions that each lane has for itself.
  bool comesFromLanes(Value mask, unsigned depth = 3) const {
    const Node& node = at(mask);
    if (node.op == Op::Ballot || region_.isAllOnes(mask))
      return true;
    return depth > 0 && isBetween(node.op, Op::And, Op::Xor) && comesFromLanes(node[0], depth - 1) &&
           comesFromLanes(node[1], depth - 1);
  }

  Value spread() {
    const Node& mask = at(a_);
    if (region_.isAllOnes(a_) || region_.isConstant(a_, 0))
      return constant(number(a_));
    if (mask.op == Op::Ballot)
      return make(Op::Merge, {mask[1], mask[0], constant(0)});
    if (mask.op == Op::Select && isConstant(mask[1]) && isConstant(mask[2]))
      return make(Op::Select, {mask[0], make(Op::Spread, {mask[1]}), make(Op::Spread, {mask[2]})});
    if (comesFromLanes(a_))
      return make(mask.op, {make(Op::Spread, {mask[0]}), make(Op::Spread, {mask[1]})});
    return none;
  }

  Value merge() {
    const Value old = node_[2];
    if (region_.isAllOnes(a_) || b_ == old)
      return b_;
    if (region_.isConstant(a_, 0))
      return old;
    if (is(old, Op::Merge) && at(old)[0] == a_)
      return make(Op::Merge, {a_, b_, at(old)[2]});
    if (is(b_, Op::Merge) && at(b_)[0] == a_)
      return make(Op::Merge, {a_, at(b_)[1], old});
    return none;
  }

  Value ballot() {
    if (isConstant(a_))
      return number(a_) != 0 ? b_ : constant(0);
    return is(a_, Op::Spread) ? make(Op::And, {at(a_)[0], b_}) : none;
  }

  /// Compilers spill scalar registers to single lanes, and this reads them back without the vector.
  Value readLane() {
    if (isConstant(a_))
      return a_;
    if (!isConstant(b_))
      return none;
    const uint64_t lane = number(b_) % region_.waveSize;
    if (is(a_, Op::LaneId))
      return constant(lane);
    Value source = a_;
    while (is(source, Op::Select) && isByConstant(at(source)[0], Op::Eq) && is(at(at(source)[0])[0], Op::LaneId))
      source = at(source)[number(at(at(source)[0])[1]) == lane ? 1 : 2];
    return source == a_ ? none : make(Op::ReadLane, {source, b_});
  }

  Builder& builder_;
  const Region& region_;
  Node& node_;
  Value a_ = none, b_ = none;
};

} // namespace

Value peephole(Builder& builder, Node& node) { return Peephole(builder, node).run(); }

} // namespace drywave::ir
