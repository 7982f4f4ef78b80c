// Follows pointers from the kernel's arguments to its accesses. A wrong guess costs only time.

#include "engine/cuda/backend.h"

namespace drywave::engine::cuda {
namespace {

using ir::Op;
using Origin = std::optional<uint32_t>;

/// For the low half of an argument that is a pointer.
Origin argumentOf(const ir::Region& region, const ir::Node& part, const Settings& settings) {
  const ir::Node& load = region[part[0]];
  if (load.op != Op::Load || !region.isConstant(load[ir::AccessIndex]))
    return std::nullopt;
  const uint64_t offset = region[load[ir::AccessIndex]].immediate + 4 * part.immediate - argumentBlockAddress;
  const bool isPointer = offset % 8 == 0 && offset / 8 < argumentWords && settings.pointers[offset / 8];
  return isPointer ? Origin(offset / 8) : std::nullopt;
}

Origin inherited(const ir::Node& node, const std::vector<Origin>& origins) {
  auto firstOf = [&](unsigned begin, unsigned end) {
    Origin found;
    for (unsigned i = begin; i < end && !found; ++i)
      found = origins[node[i]];
    return found;
  };
  switch (node.op) {
  case Op::Sub:
    return origins[node[1]] ? std::nullopt : origins[node[0]];
  case Op::Low:
  case Op::Pack:
  case Op::ExtendU:
  case Op::ReadLane:
  case Op::Shuffle:
    return origins[node[0]];
  case Op::Add:
  case Op::And:
  case Op::Or:
  case Op::Phi:
    return firstOf(0, node.operands.size());
  case Op::Select:
  case Op::Merge:
    return firstOf(1, 3);
  default:
    return isAccess(node.op) ? firstOf(ir::AccessBase, ir::AccessRoom) : std::nullopt;
  }
}

} // namespace

std::vector<Origin> findOrigins(const ir::Region& region, const Settings& settings) {
  std::vector<Origin> origins(region.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (ir::Value value = 0; value < region.size(); ++value) {
      const ir::Node& node = region[value];
      if (origins[value])
        continue;
      const bool isImage = node.op == Op::Input && node.immediate == std::to_underlying(ir::Input::ImageAddress);
      origins[value] = isImage               ? Guess::image
                       : node.op == Op::Part ? argumentOf(region, node, settings)
                                             : inherited(node, origins);
      changed |= origins[value].has_value();
    }
  }
  return origins;
}

} // namespace drywave::engine::cuda
