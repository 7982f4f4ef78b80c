// Registers are 32 bits wide, so pointers, doubles and wave64 masks reach the IR in halves. Wherever two halves are
// packed again, this looks for the one 64-bit operation that made both.

#include "ir/peephole.h"

namespace drywave::ir {
namespace {

class WideRecovery {
public:
  explicit WideRecovery(Builder& builder) : builder_(builder), region_(builder.region()) {}

  Value run(Value low, Value high) {
    const Node &lowNode = region_[low], &highNode = region_[high];
    if (highNode.op == Op::High && isLowHalf(low, highNode[0]))
      return highNode[0];
    if (region_.isConstant(high, 0))
      return builder_.add(Op::ExtendU, Type::B64, {low});
    if (isSignOf(high, low))
      return builder_.add(Op::ExtendS, Type::B64, {low});
    if ((lowNode.op == Op::Select || lowNode.op == Op::Merge) && highNode.op == lowNode.op && highNode[0] == lowNode[0])
      return builder_.add(lowNode.op, Type::B64,
                          {lowNode[0], pack(lowNode[1], highNode[1]), pack(lowNode[2], highNode[2])});
    if (Value sum = recoverSum(low, high); sum != none)
      return sum;
    return recoverDifference(low, high);
  }

private:
  Value pack(Value low, Value high) { return builder_.add(Op::Pack, Type::B64, {low, high}); }

  bool isLowHalf(Value low, Value whole) const {
    if (region_.isConstant(low, 0))
      return static_cast<uint32_t>(builder_.possibleBits(whole)) == 0;
    return region_[low].op == Op::Low && region_[low][0] == whole;
  }

  bool isSignOf(Value high, Value low) const {
    const Node& node = region_[high];
    return node.op == Op::ShrS && node[0] == low && region_.isConstant(node[1], 31);
  }

  /// The comparison behind `a < b ? 1 : 0`, or null.
  const Node* carryIn(Value value) const {
    const Node& node = region_[value];
    const bool isBit = node.op == Op::Select && region_.isConstant(node[1], 1) && region_.isConstant(node[2], 0);
    return isBit && region_[node[0]].op == Op::LessU ? &region_[node[0]] : nullptr;
  }

  bool takesCarry(Value value) const {
    const Node& node = region_[value];
    return carryIn(value) != nullptr || (node.op == Op::Add && (carryIn(node[0]) || carryIn(node[1])));
  }

  /// How likely it is that two halves belong together. Any pairing is right, but the true one simplifies further.
  int affinity(Value low, Value high) const {
    const Node &lowNode = region_[low], &highNode = region_[high];
    if (isSignOf(high, low) || (highNode.op == Op::High && isLowHalf(low, highNode[0])))
      return 3;
    if (lowNode.op == Op::Part && highNode.op == Op::Part)
      return lowNode[0] == highNode[0] && lowNode.immediate + 1 == highNode.immediate ? 3 : 0;
    if (lowNode.op == highNode.op && lowNode.block == highNode.block)
      return lowNode.op == Op::Constant || lowNode.op == Op::Phi || takesCarry(high) ? 2 : 1;
    return 0;
  }

  /// The high half of `a + b` is `x + y + (a + b < a)`.
  Value recoverSum(Value low, Value high) {
    const Node& highNode = region_[high];
    const Value zero = builder_.constant(Type::B32, 0);
    const Operands terms = highNode.op == Op::Add ? highNode.operands : Operands{high, zero};
    for (unsigned side : {0U, 1U}) {
      const Node* carry = carryIn(terms[side]);
      if (carry == nullptr || (*carry)[0] != low)
        continue;
      const Value a = (*carry)[1], b = builder_.binary(Op::Sub, low, a), rest = terms[1 - side];
      const bool twoTerms = region_[rest].op == Op::Add && !takesCarry(rest);
      Value x = twoTerms ? region_[rest][0] : rest, y = twoTerms ? region_[rest][1] : zero;
      if (affinity(a, y) + affinity(b, x) > affinity(a, x) + affinity(b, y))
        std::swap(x, y);
      return builder_.binary(Op::Add, pack(a, x), pack(b, y));
    }
    return none;
  }

  /// The high half of `a - b` is `x - y - (a < b)`.
  Value recoverDifference(Value low, Value high) {
    const Node& highNode = region_[high];
    const Node* borrow = highNode.op == Op::Sub ? carryIn(highNode[1]) : nullptr;
    if (borrow == nullptr || builder_.binary(Op::Sub, (*borrow)[0], (*borrow)[1]) != low)
      return none;
    const Node& rest = region_[highNode[0]];
    const bool twoTerms = rest.op == Op::Sub && carryIn(rest[1]) == nullptr;
    return builder_.binary(Op::Sub, pack((*borrow)[0], twoTerms ? rest[0] : highNode[0]),
                           pack((*borrow)[1], twoTerms ? rest[1] : builder_.constant(Type::B32, 0)));
  }

  Builder& builder_;
  const Region& region_;
};

} // namespace

Value recoverWide(Builder& builder, Value low, Value high) { return WideRecovery(builder).run(low, high); }

} // namespace drywave::ir
