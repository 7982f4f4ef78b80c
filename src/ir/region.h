// A region is a control-flow graph of guest code, entered at its first block.
//
// Only phis, effects and terminators are pinned to a block, where they happen in the order of their numbers. Pure
// nodes float: equal ones are the same node, and the scheduler picks their place. So the IR needs no passes to share
// common subexpressions or to hoist them out of loops.
#pragma once

#include "ir/attributes.h"
#include "support/error.h"
#include "support/small_vector.h"
#include "support/stable_vector.h"

#include <memory>
#include <string>
#include <vector>

namespace drywave::numerics {
class MatrixProduct;
}

namespace drywave::ir {

/// The number of a node, and so of its result. Operands come before their users, except those of a phi.
using Value = uint32_t;
using BlockId = uint32_t;
inline constexpr uint32_t none = ~uint32_t{0};

using Operands = SmallVector<Value, 4>;

struct Node {
  Op op = Op::Constant;
  Type type = Type::None;
  FloatMode mode;
  BlockId block = 0;    ///< For a pure node, the first block in which all its operands exist.
  uint32_t address = 0; ///< Of the guest instruction, in the image.
  uint64_t immediate = 0;
  Operands operands;

  template <typename Attribute>
  Attribute as() const {
    return std::bit_cast<Attribute>(immediate);
  }
  /// The mode in which a float operation reads its operands.
  FloatMode inputMode() const {
    return op == Op::FConvert ? std::bit_cast<FloatMode>(static_cast<uint32_t>(immediate)) : mode;
  }
  Value operator[](unsigned index) const { return operands[index]; }
};

struct Block {
  SmallVector<BlockId, 2> successors;
  SmallVector<BlockId, 2> predecessors; ///< In the order of each phi's operands.
  uint32_t address = 0;
};

/// A pure function on bits that is written in C++, for the few results that no short formula gives.
struct LaneFunction {
  std::string_view name;
  uint64_t (*evaluate)(uint64_t, uint64_t, uint64_t, uint64_t) = nullptr;
};

struct Region {
  unsigned waveSize = 64;
  bool startsZeroed = false; ///< Every register is zero on entry.
  StableVector<Node> nodes;
  std::vector<Block> blocks; ///< After any pass, in reverse post-order.

  // What immediates refer to.
  std::vector<Error> errors;
  std::vector<LaneFunction> functions;
  std::vector<std::shared_ptr<const numerics::MatrixProduct>> matrices;

  const Node& operator[](Value value) const { return nodes[value]; }
  Value size() const { return static_cast<Value>(nodes.size()); }
  Type maskType() const { return waveSize == 64 ? Type::B64 : Type::B32; }

  bool isConstant(Value value) const { return nodes[value].op == Op::Constant; }
  bool isConstant(Value value, uint64_t bits) const { return isConstant(value) && nodes[value].immediate == bits; }
  bool isAllOnes(Value value) const { return isConstant(value, allOnes(nodes[value].type)); }

  /// Adds a node as it is. Builder::add simplifies it first.
  Value append(Node node) {
    nodes.push_back(std::move(node));
    return size() - 1;
  }
  /// Makes `value` a copy of `other`; the next rebuild passes that on to its users.
  void replace(Value value, Value other) {
    nodes[value].op = Op::Copy;
    nodes[value].immediate = 0;
    nodes[value].mode = {};
    nodes[value].operands = {other};
  }
  Value original(Value value) const {
    while (nodes[value].op == Op::Copy)
      value = nodes[value][0];
    return value;
  }

  void addEdge(BlockId from, BlockId to) {
    blocks[from].successors.push_back(to);
    blocks[to].predecessors.push_back(from);
  }
};

std::string print(const Region& region);
std::string print(const Region& region, Value value);

/// Throws std::logic_error, naming the node, if the region is malformed.
void verify(const Region& region);

} // namespace drywave::ir
