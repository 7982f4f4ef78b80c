#include "ir/builder.h"

#include "ir/known_bits.h"
#include "ir/peephole.h"

namespace drywave::ir {
namespace {

size_t hashOf(const Node& node) {
  constexpr uint64_t scramble = 0x9e37'79b9'7f4a'7c15;
  uint64_t hash =
      (node.immediate * scramble) ^ (static_cast<uint64_t>(node.op) << 8 | static_cast<uint64_t>(node.type));
  for (Value operand : node.operands)
    hash = std::rotl(hash * scramble, 29) ^ operand;
  return hash * scramble >> 32;
}

bool isSame(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.immediate == b.immediate && a.mode == b.mode && a.operands == b.operands;
}

} // namespace

Builder::Builder(Region& region, size_t expectedNodes) : region_(&region) {
  for (const Node& node : region.nodes)
    possibleBits_.push_back(possibleBitsOf(*this, node));
  resizeTable(std::max<size_t>(region.size(), expectedNodes));
}

Value Builder::add(Node node) {
  if (isPinned(node.op)) {
    node.block = block;
    return append(std::move(node));
  }
  if (node.op != Op::Pack)
    return addPure(std::move(node));
  const uint64_t halves = uint64_t{node[1]} << 32 | node[0];
  if (auto known = packs_.find(halves); known != packs_.end())
    return known->second;
  const Value packed = addPure(std::move(node));
  packs_.emplace(halves, packed);
  return packed;
}

Value Builder::apply(LaneFunction function, Type type, Operands operands) {
  std::vector<LaneFunction>& functions = region_->functions;
  auto known = std::find_if(functions.begin(), functions.end(),
                            [&](const LaneFunction& other) { return other.evaluate == function.evaluate; });
  const auto index = static_cast<uint64_t>(known - functions.begin());
  if (known == functions.end())
    functions.push_back(function);
  return add(Op::Apply, type, std::move(operands), index);
}

Value Builder::addPure(Node node) {
  if (!node.operands.empty())
    if (Value simpler = peephole(*this, node); simpler != none)
      return simpler;
  // Pinned nodes are counted but not entered, so the table is seldom this full. A small one stays in the cache.
  if (region_->size() * size_t{4} > table_.size() * 3)
    resizeTable(region_->size());
  Value& entry = entryFor(node);
  if (entry == none) {
    // The operands' blocks all dominate this point, so the last in reverse post-order is the deepest.
    node.block = 0;
    for (Value operand : node.operands)
      node.block = std::max(node.block, (*this)[operand].block);
    entry = append(std::move(node));
  }
  return entry;
}

Value Builder::append(Node node) {
  node.address = address;
  possibleBits_.push_back(possibleBitsOf(*this, node));
  return region_->append(std::move(node));
}

Value& Builder::entryFor(const Node& node) {
  for (size_t slot = hashOf(node);; ++slot) {
    Value& entry = table_[slot & (table_.size() - 1)];
    if (entry == none || isSame((*this)[entry], node))
      return entry;
  }
}

void Builder::resizeTable(size_t nodes) {
  table_.assign(std::bit_ceil(nodes * 3 / 2 + 256), none);
  for (Value value = 0; value < region_->size(); ++value)
    if (!isPinned((*this)[value].op))
      entryFor((*this)[value]) = value;
}

} // namespace drywave::ir
