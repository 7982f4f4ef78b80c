#pragma once

#include "ir/region.h"

#include <array>
#include <unordered_map>

namespace drywave::ir {

/// Adds nodes to a region. A pure node is simplified first, and one that exists already is not added again.
class Builder {
public:
  /// The nodes that `region` has already must come after their operands.
  explicit Builder(Region& region, size_t expectedNodes = 0);

  Region& region() const { return *region_; }
  const Node& operator[](Value value) const { return region_->nodes[value]; }

  // What the next nodes get.
  BlockId block = 0;
  uint32_t address = 0;
  std::array<FloatMode, 3> modes{{{Format::F16}, {Format::F32}, {Format::F64}}};

  FloatMode& mode(Format format) { return modes[static_cast<unsigned>(format)]; }

  Value add(Node node);
  Value add(Op op, Type type, Operands operands = {}, uint64_t immediate = 0) {
    return add({.op = op, .type = type, .immediate = immediate, .operands = std::move(operands)});
  }
  /// An operation whose result has the type of its first operand.
  Value binary(Op op, Value a, Value b) { return add(op, (*this)[a].type, {a, b}); }
  Value constant(Type type, uint64_t bits) { return add(Op::Constant, type, {}, bits & allOnes(type)); }
  Value apply(LaneFunction function, Type type, Operands operands);

  /// The bits that may be set in `value`; the others are known to be clear.
  uint64_t possibleBits(Value value) const { return possibleBits_[value]; }

private:
  Value append(Node node);
  Value addPure(Node node);
  Value& entryFor(const Node& node);
  void resizeTable(size_t nodes);

  Region* region_;
  std::vector<uint64_t> possibleBits_;
  std::vector<Value> table_; ///< The pure nodes, hashed with open addressing.
  /// Simplifying a Pack walks the whole chain of additions behind it, so its result is remembered.
  std::unordered_map<uint64_t, Value> packs_;
};

} // namespace drywave::ir
