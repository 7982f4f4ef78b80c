// Facts about a whole region.
#pragma once

#include "ir/region.h"

namespace drywave::ir {

/// The nodes that have an effect, and those that they need, in the order of their numbers.
std::vector<Value> liveNodes(const Region& region);

/// For each node, whether lanes may disagree about its value. Operands must come before their users.
std::vector<bool> findVarying(const Region& region);
/// The same for one node, from what is known of its operands.
bool isVarying(const Node& node, const std::vector<bool>& varying);

/// Dominators and loops of a region whose blocks are in reverse post-order.
class ControlFlow {
public:
  explicit ControlFlow(const Region& region);

  BlockId dominator(BlockId block) const { return dominators_[block]; }
  BlockId commonDominator(BlockId a, BlockId b) const;
  unsigned loopDepth(BlockId block) const { return loopDepths_[block]; }

private:
  void markLoop(const Region& region, BlockId header);

  std::vector<BlockId> dominators_;
  std::vector<unsigned> loopDepths_;
};

} // namespace drywave::ir
