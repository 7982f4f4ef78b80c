// Most addresses are a pattern across the lanes, plus something that the whole wave shares: a base, a block's offset,
// a loop's progress. The machine code adds the two in every lane, every time. This pass keeps them apart, so that the
// varying part is computed once, outside the loops, and the rest is scalar arithmetic.

#include "ir/analysis.h"
#include "ir/builder.h"
#include "ir/passes.h"

namespace drywave::ir {
namespace {

/// `uniform + (varying << shift)`, wrapping at the width of the whole.
struct Split {
  Value uniform = none, varying = none;
  unsigned shift = 0;
};

class Splitter {
public:
  explicit Splitter(Region& region) : region_(region), builder_(region), varying_(findVarying(region)) {}

  /// Turns `p = phi(start, p + step)` with a uniform step into `start + phi(0, ... + step)`. Inner loops go first, and
  /// then look like a step of the outer ones.
  void splitInductions() {
    std::vector<Value> phis = liveNodes(region_);
    std::erase_if(phis, [&](Value value) { return region_[value].op != Op::Phi || !varying_[value]; });
    std::sort(phis.begin(), phis.end(), [&](Value a, Value b) { return region_[a].block > region_[b].block; });
    for (Value phi : phis)
      splitInduction(phi);
  }

  /// Compilers use 64-bit multiply-adds for 32-bit results.
  void narrowLowHalves() {
    for (Value value : liveNodes(region_))
      if (const Node& node = region_[value]; node.op == Op::Low && varying_[value]) {
        builder_.address = node.address;
        if (Value narrow = lowHalf(node[0]); narrow != value)
          region_.replace(value, narrow);
      }
  }

  void splitAccesses() {
    for (Value value : liveNodes(region_))
      if (isAccess(region_[value].op) && varying_[region_[value][AccessIndex]])
        splitAccess(region_.nodes[value]);
  }

private:
  bool varies(Value value) {
    while (varying_.size() <= value)
      varying_.push_back(isVarying(region_[static_cast<Value>(varying_.size())], varying_));
    return varying_[value];
  }

  Value zero(Type type) { return builder_.constant(type, 0); }
  Value shifted(Value value, unsigned count) {
    return builder_.binary(Op::Shl, value, builder_.constant(Type::B32, count));
  }
  Value varyingPart(const Split& split) { return shifted(split.varying, split.shift); }

  /// The uniform amount by which `value` exceeds `phi`, or none.
  Value distance(Value value, Value phi, unsigned depth = 64) {
    value = region_.original(value);
    const Node& node = region_[value];
    if (value == phi)
      return zero(node.type);
    if (depth == 0 || (node.op != Op::Add && node.op != Op::Sub))
      return none;
    const unsigned step = node.op == Op::Sub || !varies(node[1]) ? 1 : 0;
    const Value rest = varies(node[step]) ? none : distance(node[1 - step], phi, depth - 1);
    return rest == none ? none : builder_.binary(node.op, rest, node[step]);
  }

  void splitInduction(Value phi) {
    const Node& node = region_[phi];
    builder_.address = node.address;
    builder_.block = node.block;
    Operands steps;
    for (Value operand : node.operands)
      steps.push_back(distance(operand, phi));
    if (std::count(steps.begin(), steps.end(), none) != 1)
      return;
    const Value start = node[steps.find(none)], progress = builder_.add(Op::Phi, node.type);
    varies(progress);
    for (Value& step : steps)
      step = step == none ? zero(node.type) : builder_.binary(Op::Add, progress, step);
    region_.nodes[progress].operands = std::move(steps);
    region_.replace(phi, builder_.binary(Op::Add, start, progress));
  }

  Value lowHalf(Value wide, unsigned depth = 256) {
    if (auto known = lowHalves_.find(wide); known != lowHalves_.end())
      return known->second;
    const Node& node = region_[wide];
    const bool isShift = node.op == Op::Shl && region_.isConstant(node[1]) && region_[node[1]].immediate < 32;
    if (depth == 0 || !(isShift || isBetween(node.op, Op::Add, Op::Mul)))
      return builder_.add(Op::Low, Type::B32, {wide});
    const Value a = lowHalf(node[0], depth - 1), b = isShift ? node[1] : lowHalf(node[1], depth - 1);
    builder_.address = node.address;
    return lowHalves_[wide] = builder_.binary(node.op, a, b);
  }

  Split split(Value value, unsigned depth = 24) {
    value = region_.original(value);
    const Type type = region_[value].type;
    if (!varies(value))
      return {value, zero(type)};
    if (auto known = splits_.find(value); known != splits_.end())
      return known->second;
    Split parts = depth == 0 ? Split{} : splitOperation(region_[value], depth - 1);
    if (parts.varying == none)
      parts = {zero(type), value};
    return splits_[value] = parts;
  }

  Split splitOperation(const Node& node, unsigned depth) {
    const bool disjoint = (node.op == Op::Or || node.op == Op::Xor) &&
                          (builder_.possibleBits(node[0]) & builder_.possibleBits(node[1])) == 0;
    if (node.op == Op::Add || node.op == Op::Sub || disjoint) {
      const Split a = split(node[0], depth), b = split(node[1], depth);
      builder_.address = node.address;
      return sum(disjoint ? Op::Add : node.op, a, b);
    }
    if (node.op == Op::Shl && region_.isConstant(node[1])) {
      const Split a = split(node[0], depth);
      const unsigned count = region_[node[1]].immediate;
      builder_.address = node.address;
      return a.shift + count < 32 ? Split{shifted(a.uniform, count), a.varying, a.shift + count} : Split{};
    }
    if ((node.op == Op::Mul && varies(node[0]) != varies(node[1])) || (node.op == Op::Shl && !varies(node[1]))) {
      const unsigned factor = varies(node[1]) ? 0 : 1;
      const Split a = split(node[1 - factor], depth);
      builder_.address = node.address;
      return {builder_.binary(node.op, a.uniform, node[factor]), builder_.binary(node.op, a.varying, node[factor]),
              a.shift};
    }
    if (node.op == Op::Shuffle) {
      const Split a = split(node[0], depth);
      builder_.address = node.address;
      return {a.uniform, builder_.binary(Op::Shuffle, a.varying, node[1]), a.shift};
    }
    if (node.op == Op::Pack && !varies(node[1])) {
      builder_.address = node.address;
      return {builder_.add(Op::Pack, Type::B64, {zero(Type::B32), node[1]}),
              builder_.add(Op::ExtendU, Type::B64, {node[0]})};
    }
    return {};
  }

  Split sum(Op op, Split a, Split b) {
    if (region_.isConstant(a.varying, 0))
      a.shift = b.shift;
    if (region_.isConstant(b.varying, 0))
      b.shift = a.shift;
    const unsigned shift = std::min(a.shift, b.shift);
    return {builder_.binary(op, a.uniform, b.uniform),
            builder_.binary(op, shifted(a.varying, a.shift - shift), shifted(b.varying, b.shift - shift)), shift};
  }

  void splitAccess(Node& node) {
    auto access = node.as<Access>();
    Value index = node[AccessIndex];
    if (region_[index].type == Type::B64) {
      const Split whole = split(index);
      const Node& offset = region_[whole.varying];
      const bool extended = offset.op == Op::ExtendU || offset.op == Op::ExtendS;
      node.operands[AccessBase] = whole.uniform;
      index = extended ? offset[0] : whole.varying;
      access.shift = whole.shift;
      access.signedIndex = offset.op == Op::ExtendS;
    }
    if (region_[index].type == Type::B32) {
      const Split narrow = split(index);
      builder_.address = region_[narrow.varying].address;
      node.operands[AccessBias] = narrow.uniform;
      index = varyingPart(narrow);
    }
    node.operands[AccessIndex] = index;
    node.immediate = immediateOf(access);
  }

  Region& region_;
  Builder builder_;
  std::vector<bool> varying_;
  std::unordered_map<Value, Split> splits_;
  std::unordered_map<Value, Value> lowHalves_;
};

} // namespace

Region splitAddresses(Region region) {
  Splitter splitter(region);
  splitter.narrowLowHalves();
  splitter.splitInductions();
  splitter.splitAccesses();
  return rebuild(region);
}

} // namespace drywave::ir
