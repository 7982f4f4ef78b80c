#include "ir/phis.h"

#include "ir/analysis.h"

#include <set>

namespace drywave::ir {
namespace {

/// The one value other than itself that reaches `phi`, or none.
Value onlyOperand(const Region& region, Value phi) {
  Value only = none;
  for (Value operand : region[phi].operands) {
    operand = region.original(operand);
    if (operand != phi && operand != only && std::exchange(only, operand) != none)
      return none;
  }
  return only;
}

/// Points the operand of `value`, if it is a copy, straight at the original, so that chains of copies stay short.
void shortenCopy(Region& region, Value value) {
  const Value original = region.original(value);
  while (region[value].op == Op::Copy)
    value = std::exchange(region.nodes[value].operands[0], original);
}

} // namespace

bool removeTrivialPhis(Region& region) {
  std::vector<Value> phis;
  for (Value value = 0; value < region.size(); ++value)
    if (region[value].op == Op::Phi)
      phis.push_back(value);
  // In the order of their blocks, most phis are settled by the first sweep.
  std::sort(phis.begin(), phis.end(), [&](Value a, Value b) { return region[a].block < region[b].block; });

  const size_t before = phis.size();
  auto removeIfTrivial = [&](Value phi) {
    for (Value operand : region[phi].operands)
      shortenCopy(region, operand);
    const Value only = onlyOperand(region, phi);
    if (only != none)
      region.replace(phi, only);
    return only != none;
  };
  while (std::erase_if(phis, removeIfTrivial) != 0) {
  }
  return phis.size() != before;
}

bool joinPhiPairs(Region& region) {
  std::vector<std::pair<Value, Value>> pairs;
  for (Value value : liveNodes(region))
    if (region[value].op == Op::Pack)
      pairs.emplace_back(region[value][0], region[value][1]);

  const std::vector<bool> varying = findVarying(region);
  bool changed = false;
  std::set<std::pair<Value, Value>> seen;
  while (!pairs.empty()) {
    const Value low = region.original(pairs.back().first), high = region.original(pairs.back().second);
    pairs.pop_back();
    Node &lowNode = region.nodes[low], &highNode = region.nodes[high];
    if (low == high || lowNode.op != highNode.op || !seen.emplace(low, high).second)
      continue;
    if ((lowNode.op == Op::Merge || lowNode.op == Op::Select) && lowNode[0] == highNode[0]) {
      pairs.emplace_back(lowNode[1], highNode[1]);
      pairs.emplace_back(lowNode[2], highNode[2]);
    }
    // A uniform half must stay so, since it may already serve as a mask or a branch's condition.
    if (lowNode.op != Op::Phi || lowNode.block != highNode.block || varying[low] != varying[high])
      continue;

    Node wide{.op = Op::Phi, .type = Type::B64, .block = lowNode.block, .address = lowNode.address};
    for (unsigned i = 0; i < lowNode.operands.size(); ++i) {
      pairs.emplace_back(lowNode[i], highNode[i]);
      const uint32_t address = region[highNode[i]].address;
      wide.operands.push_back(region.append(
          {.op = Op::Pack, .type = Type::B64, .address = address, .operands = {lowNode[i], highNode[i]}}));
    }
    lowNode.operands = highNode.operands = {region.append(std::move(wide))};
    lowNode.op = Op::Low;
    highNode.op = Op::High;
    changed = true;
  }
  return changed;
}

} // namespace drywave::ir
