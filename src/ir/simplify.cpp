// The simplifications that need to see through phis, which a Builder cannot while it is still making them.

#include "ir/analysis.h"
#include "ir/masks.h"
#include "ir/passes.h"
#include "ir/phis.h"

namespace drywave::ir {
namespace {

/// A divergent loop moves lanes from EXEC to a mask of finished ones, and joins the two when it ends:
///
///     active = phi(before, active & ~finished)
///     earlier = phi(anything, finished)
///     finished = earlier | leaving
///     after = active | finished
///
/// No lane is lost on the way, so `after` is also `before | finished`. Returns `before`, or none.
Value lanesBeforeLoop(const Region& region, Value active, Value finished) {
  const Node &phi = region[active], &grown = region[finished];
  if (phi.op != Op::Phi || phi.operands.size() != 2 || grown.op != Op::Or)
    return none;
  for (unsigned back : {0U, 1U}) {
    const Node& next = region[phi[back]];
    if (next.op != Op::And || !next.operands.contains(active) ||
        complemented(region, next[next[0] == active ? 1 : 0]) != finished ||
        region.blocks[phi.block].predecessors[1 - back] >= phi.block || region[phi[1 - back]].block >= phi.block)
      continue;
    for (Value earlier : grown.operands)
      if (region[earlier].op == Op::Phi && region[earlier].block == phi.block && region[earlier][back] == finished)
        return phi[1 - back];
  }
  return none;
}

bool simplifyMask(Region& region, Value value) {
  Node& node = region.nodes[value];
  for (unsigned side : {0U, 1U}) {
    const Value a = node[side], b = node[1 - side];
    if (isSubset(region, a, b)) {
      region.replace(value, node.op == Op::And ? a : b);
      return true;
    }
    if (Value before = node.op == Op::Or ? lanesBeforeLoop(region, a, b) : none; before != none) {
      node.operands[side] = before;
      return true;
    }
  }
  return false;
}

bool simplifyNodes(Region& region) {
  bool changed = false;
  const std::vector<bool> varying = findVarying(region);
  for (Value value : liveNodes(region)) {
    const Node& node = region[value];
    if ((node.op == Op::And || node.op == Op::Or) && node.type == region.maskType() && !varying[value]) {
      changed |= simplifyMask(region, value);
    } else if ((node.op == Op::ReadLane || node.op == Op::Shuffle) && !varying[node[0]]) {
      region.replace(value, node[0]);
      changed = true;
    } else if (node.op == Op::Ballot && !varying[node[0]]) {
      const Value nobody = region.append({.op = Op::Constant, .type = node.type});
      region.nodes[value].op = Op::Select;
      region.nodes[value].operands.push_back(nobody);
      changed = true;
    } else if (node.op == Op::Branch) {
      changed |= region.isConstant(node[0]);
    }
  }
  return changed;
}

} // namespace

Region simplify(Region region) {
  for (;;) {
    bool changed = simplifyNodes(region);
    changed |= removeTrivialPhis(region);
    changed |= joinPhiPairs(region);
    if (!changed)
      return region;
    region = rebuild(region);
  }
}

} // namespace drywave::ir
