#include "ir/analysis.h"

namespace drywave::ir {
namespace {

class Verifier {
public:
  explicit Verifier(const Region& region) : region_(region), varying_(findVarying(region)) {}

  void run() {
    std::vector<unsigned> terminators(region_.blocks.size());
    for (Value value : liveNodes(region_)) {
      value_ = value;
      const Node& node = region_[value];
      for (Value operand : node.operands)
        require(operand < value || node.op == Op::Phi, "an operand comes after it");
      checkTypes(node);
      checkUniformOperands(node);
      if (isTerminator(node.op)) {
        const unsigned expected = node.op == Op::Branch ? 2 : node.op >= Op::Exit ? 0 : 1;
        require(region_.blocks[node.block].successors.size() == expected, "its block has other successors");
        ++terminators[node.block];
      }
    }
    for (BlockId block = 0; block < terminators.size(); ++block)
      if (terminators[block] != 1)
        throw std::logic_error(fmt::format("malformed IR: block {} has {} terminators", block, terminators[block]));
  }

private:
  void require(bool holds, std::string_view problem) const {
    if (!holds)
      throw std::logic_error(
          fmt::format("malformed IR at {:#x}, {}: {}", region_[value_].address, print(region_, value_), problem));
  }

  void requireOperands(const Node& node, std::initializer_list<Type> types) const {
    require(node.operands.size() == types.size(), "wrong number of operands");
    unsigned index = 0;
    for (Type type : types)
      require(region_[node[index++]].type == type, "an operand has the wrong type");
  }

  void checkTypes(const Node& node) const {
    const Type type = node.type, mask = region_.maskType();
    if (isBetween(node.op, Op::Shl, Op::ShrS))
      requireOperands(node, {type, Type::B32});
    else if (isBetween(node.op, Op::Add, Op::MaxS))
      requireOperands(node, {type, type});
    else if (isBetween(node.op, Op::Eq, Op::LessS))
      requireOperands(node, {region_[node[0]].type, region_[node[0]].type});
    else if (node.op == Op::Select || node.op == Op::Merge)
      requireOperands(node, {node.op == Op::Select ? Type::B1 : mask, type, type});
    else if (node.op == Op::ExtendU || node.op == Op::ExtendS)
      requireOperands(node, {Type::B32});
    else if (node.op == Op::Low || node.op == Op::High)
      requireOperands(node, {Type::B64});
    else if (node.op == Op::Pack || node.op == Op::ReadLane || node.op == Op::Shuffle)
      requireOperands(node, {Type::B32, Type::B32});
    else if (node.op == Op::Ballot)
      requireOperands(node, {Type::B1, mask});
    else if (node.op == Op::Spread)
      requireOperands(node, {mask});
    else if (node.op == Op::Phi)
      require(
          node.operands.size() == region_.blocks[node.block].predecessors.size() &&
              std::all_of(node.operands.begin(), node.operands.end(), [&](Value v) { return region_[v].type == type; }),
          "it needs an operand of its own type for each predecessor");
  }

  void checkUniformOperands(const Node& node) const {
    auto uniform = [&](unsigned index) { require(!varying_[node[index]], "an operand must be uniform"); };
    if (isAccess(node.op))
      uniform(AccessMask), uniform(AccessBase), uniform(AccessBias);
    else if (node.op == Op::Ballot || node.op == Op::ReadLane)
      uniform(1);
    else if (node.op == Op::Spread || node.op == Op::Merge || node.op == Op::StopIf || node.op == Op::Branch ||
             node.op == Op::Exit || node.op == Op::Probe ||
             (node.op == Op::SetRegister && node.as<Register>().file == Register::File::Scalar))
      uniform(0);
  }

  const Region& region_;
  std::vector<bool> varying_;
  Value value_ = none;
};

} // namespace

void verify(const Region& region) { Verifier(region).run(); }

} // namespace drywave::ir
