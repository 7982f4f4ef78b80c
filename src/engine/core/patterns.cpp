// Guesses how each integer changes from one lane of a strip to the next, and from that, which accesses read one address
// or a row of them. A guess may ignore overflow and alignment: its Footprint is checked when the code runs.

#include "engine/core/footprint.h"
#include "engine/core/plan.h"
#include "ir/analysis.h"
#include "ir/evaluate.h"

#include <map>

namespace drywave::engine {
namespace {

using ir::Node, ir::Op, ir::Value;

/// A difference between neighbouring lanes, or one of these two.
using Stride = int64_t;
constexpr Stride undecided = std::numeric_limits<Stride>::min(), irregular = std::numeric_limits<Stride>::max();

class Prediction {
public:
  explicit Prediction(Plan& plan) : plan_(plan), region_(plan.region), strides_(region_.size(), undecided) {}

  void run() {
    const std::vector<Value> live = liveNodes(region_);
    for (bool changed = true; changed;) {
      changed = false;
      for (Value value : live) {
        const Stride stride = meet(strides_[value], plan_.varying[value] ? strideOf(region_[value]) : 0);
        changed |= std::exchange(strides_[value], stride) != stride;
      }
    }
    plan_.patterns.resize(region_.size());
    for (Value value : live)
      if (region_[value].op == Op::Load || region_[value].op == Op::Store)
        predict(value);
  }

private:
  static Stride meet(Stride a, Stride b) { return a == undecided ? b : b == undecided || a == b ? a : irregular; }
  static Stride plausible(Stride stride) { return stride >= 0 && stride <= 4096 ? stride : irregular; }

  Stride strideOf(const Node& node) const {
    switch (node.op) {
    case Op::LaneId:
      return 1;
    case Op::Phi: {
      Stride common = undecided;
      for (Value operand : node.operands)
        common = meet(common, strides_[operand]);
      return common;
    }
    case Op::Part:
      return strides_[node[0]];
    case Op::Load:
      return node.as<ir::Access>().space != ir::Space::Scratch && strides_[node[ir::AccessIndex]] == 0 ? 0 : irregular;
    default:
      return isLaneWise(node.op) ? strideOfArithmetic(node) : irregular;
    }
  }

  Stride strideOfArithmetic(const Node& node) const {
    auto any = [&](auto test) {
      return std::any_of(node.operands.begin(), node.operands.end(), [&](Value v) { return test(strides_[v]); });
    };
    if (!any([](Stride stride) { return stride != 0; }))
      return 0;
    const Stride a = strides_[node[0]], b = node.operands.size() > 1 ? strides_[node[1]] : 0;
    if (node.op == Op::Pack)
      return a == 0 ? irregular : a;
    if (any([](Stride stride) { return stride == irregular || stride == undecided; }))
      return irregular;
    const bool byConstant = node.operands.size() > 1 && region_.isConstant(node[1]);
    const uint64_t number = byConstant ? region_[node[1]].immediate : 0;
    const uint64_t changingBits = std::bit_ceil<uint64_t>(a * stripLanes) - (a & -a);
    switch (node.op) {
    case Op::Add:
    case Op::Or:
      return plausible(a + b);
    case Op::Sub:
      return plausible(a - b);
    case Op::Mul:
      return byConstant && number <= 4096 ? plausible(a * static_cast<Stride>(number)) : irregular;
    case Op::Shl:
      return byConstant && number < 16 ? plausible(a << number) : irregular;
    case Op::ShrU:
    case Op::ShrS:
      return !byConstant                   ? irregular
             : changingBits >> number == 0 ? 0
             : a >> number << number == a  ? a >> number
                                           : irregular;
    case Op::And:
      return !byConstant ? irregular : (number & changingBits) == 0 ? 0 : (~number & changingBits) == 0 ? a : irregular;
    case Op::High:
      return 0;
    case Op::ExtendU:
    case Op::ExtendS:
    case Op::Low:
      return a;
    default:
      return irregular;
    }
  }

  void predict(Value value) {
    Node& node = region_.nodes[value];
    const auto access = node.as<ir::Access>();
    const Value index = node[ir::AccessIndex];
    if ((access.space != ir::Space::Global && access.space != ir::Space::Lds) || access.scope > ir::Scope::Workgroup ||
        !plan_.varying[index] || !region_.isAllOnes(node[ir::AccessRoom]))
      return;
    const Stride stride = strides_[index];
    Pattern& pattern = plan_.patterns[value];
    if (stride == 0 && node.op == Op::Load && access.bytes <= 16)
      pattern = Pattern::Same;
    else if (stride != irregular && stride << access.shift == access.bytes && access.bytes <= 16 && access.bytes != 12)
      pattern = Pattern::Consecutive;
    else if (access.bytes <= (node.op == Op::Load ? 16 : 4) && access.bytes != 12 &&
             region_[index].type == ir::Type::B32)
      pattern = Pattern::Scattered; // Whole pointers seldom have a Footprint.
    else
      return;
    const int32_t step = pattern == Pattern::Scattered ? anyStep : static_cast<int32_t>(stride);
    auto [footprint, isNew] = footprints_.try_emplace({index, step});
    if (isNew)
      footprint->second = addFootprint(index, step);
    node.operands.push_back(footprint->second);
  }

  Value addFootprint(Value index, int32_t step) {
    Node node{.op = Op::Footprint,
              .type = ir::Type::B64,
              .block = region_[index].block,
              .address = region_[index].address,
              .immediate = static_cast<uint64_t>(step),
              .operands = {index}};
    std::vector<int64_t> indexes;
    for (unsigned lane = 0; lane < region_.waveSize; ++lane)
      if (int patience = 32; auto bits = valueInLane(index, lane, patience))
        indexes.push_back(region_[index].type == ir::Type::B64 ? static_cast<int64_t>(*bits)
                                                               : static_cast<int32_t>(*bits));
      else
        break;
    if (indexes.size() == region_.waveSize)
      node = {.op = Op::Constant,
              .type = ir::Type::B64,
              .immediate = ir::immediateOf(footprintOf(indexes.data(), region_.waveSize, step))};
    plan_.varying.push_back(false);
    return region_.append(std::move(node));
  }

  /// The value, if it depends on nothing but the lane's number.
  std::optional<uint64_t> valueInLane(Value value, unsigned lane, int& patience) const {
    const Node& node = region_[value];
    if (node.op == Op::Constant || node.op == Op::LaneId)
      return node.op == Op::LaneId ? lane : node.immediate;
    if (!isPrimitive(node) || --patience < 0)
      return std::nullopt;
    std::array<uint64_t, 3> operands{};
    for (unsigned i = 0; i < node.operands.size(); ++i) {
      const std::optional<uint64_t> operand = valueInLane(node[i], lane, patience);
      if (!operand)
        return std::nullopt;
      operands[i] = *operand;
    }
    return evaluate(region_, node, operands);
  }

  Plan& plan_;
  ir::Region& region_;
  std::vector<Stride> strides_;
  std::map<std::pair<Value, int32_t>, Value> footprints_;
};

} // namespace

void predictPatterns(Plan& plan) { Prediction(plan).run(); }

} // namespace drywave::engine
