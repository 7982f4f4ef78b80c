#include "ir/masks.h"

namespace drywave::ir {
namespace {

/// Shows that a mask's lanes all come from masks that are `accepted`.
template <typename Accepted>
class Containment {
public:
  /// `accepted` speaks of `reference`, which must not change while a loop that the proof passes through runs.
  Containment(const Region& region, Value reference, Accepted accepted)
      : region_(region), reference_(region[reference].block), accepted_(accepted) {}

  bool holdsFor(Value mask) {
    mask = region_.original(mask);
    if (accepted_(mask) || region_.isConstant(mask, 0))
      return true;
    if (--patience_ < 0)
      return false;
    const Node& node = region_[mask];
    switch (node.op) {
    case Op::And:
      return holdsFor(node[0]) || holdsFor(node[1]);
    case Op::Or:
    case Op::Xor:
      return holdsFor(node[0]) && holdsFor(node[1]);
    case Op::Select:
      return holdsFor(node[1]) && holdsFor(node[2]);
    case Op::Ballot:
      return holdsFor(node[1]);
    case Op::Phi:
      return holdsForPhi(mask);
    default:
      return false;
    }
  }

private:
  /// By induction: it holds for a phi if, supposing so, it holds for each operand.
  bool holdsForPhi(Value phi) {
    const Node& node = region_[phi];
    if (node.operands.empty() || node.block <= reference_)
      return false;
    if (std::find(supposed_.begin(), supposed_.end(), phi) != supposed_.end())
      return true;
    const size_t before = supposed_.size();
    supposed_.push_back(phi);
    if (std::all_of(node.operands.begin(), node.operands.end(), [&](Value operand) { return holdsFor(operand); }))
      return true;
    supposed_.resize(before);
    return false;
  }

  const Region& region_;
  BlockId reference_;
  Accepted accepted_;
  std::vector<Value> supposed_;
  int patience_ = 100;
};

} // namespace

bool isSubset(const Region& region, Value part, Value whole) {
  if (region.isAllOnes(whole))
    return true;
  const Node& outer = region[whole];
  auto inWhole = [&](Value mask) { return mask == whole || (outer.op == Op::Or && outer.operands.contains(mask)); };
  return Containment(region, whole, inWhole).holdsFor(part);
}

bool areDisjoint(const Region& region, Value a, Value b) {
  // The lanes of an else branch are `before ^ then`, where `then` is part of `before`.
  auto outsideB = [&](Value mask) {
    const Node& node = region[mask];
    return node.op == Op::Xor && node.operands.contains(b) && isSubset(region, b, node[node[0] == b ? 1 : 0]);
  };
  return Containment(region, b, outsideB).holdsFor(a);
}

Value complemented(const Region& region, Value value) {
  const Node& node = region[value];
  return node.op == Op::Xor && region.isAllOnes(node[1]) ? node[0] : none;
}

} // namespace drywave::ir
