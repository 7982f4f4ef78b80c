#include "engine/lane/indexing.h"

#include "ir/builder.h"

namespace drywave::engine::lane {
namespace {

using ir::Node, ir::Op, ir::Register, ir::Type;

constexpr uint64_t maxChoices = 20'000;

uint32_t reachOf(const Node& node) {
  return node.op == Op::GetRegister || node.op == Op::SetRegister ? node.as<Register>().reach : 0;
}

ir::Value expand(ir::Builder& builder, const Node& access) {
  const auto first = access.as<Register>();
  const ir::Value index = access[access.operands.size() - 1];
  const auto place = [&](uint32_t number) { return immediateOf(Register{first.file, static_cast<uint16_t>(number)}); };
  ir::Value read = builder.add(Op::GetRegister, Type::B32, {}, place(0));
  for (uint32_t offset = 0; offset < first.reach; ++offset) {
    const ir::Value chosen = builder.add(Op::Eq, Type::B1, {index, builder.constant(Type::B32, offset)});
    const ir::Value old = builder.add(Op::GetRegister, Type::B32, {}, place(first.number + offset));
    if (access.op == Op::GetRegister)
      read = builder.add(Op::Select, Type::B32, {chosen, old, read});
    else
      builder.add(Op::SetRegister, Type::None, {builder.add(Op::Select, Type::B32, {chosen, access[0], old})},
                  place(first.number + offset));
  }
  return read;
}

} // namespace

ir::Region expandIndexing(ir::Region region) {
  uint64_t choices = 0;
  for (const Node& node : region.nodes)
    choices += reachOf(node);
  if (choices == 0 || choices > maxChoices)
    return region;

  // Effects happen in the order of their numbers, so the nodes are added anew, with the expansions in their places.
  const StableVector<Node> old = std::exchange(region.nodes, {});
  ir::Builder builder(region, old.size());
  std::vector<ir::Value> values;
  values.reserve(old.size());
  for (Node node : old) {
    for (ir::Value& operand : node.operands)
      operand = values[operand];
    builder.block = node.block;
    builder.address = node.address;
    values.push_back(reachOf(node) != 0 ? expand(builder, node) : builder.add(std::move(node)));
  }
  return region;
}

} // namespace drywave::engine::lane
