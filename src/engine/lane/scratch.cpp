// The wave's scratch gets an address that no memory has. An access whose address surely comes from that one goes to
// scratch. Where it only may, as when the descriptor has been parked in the lanes of a VGPR, the access becomes a flat
// one and the address decides.
#include "engine/lane/scratch.h"

#include "ir/analysis.h"
#include "ir/expression.h"
#include "ir/passes.h"

#include <algorithm>

namespace drywave::engine::lane {
namespace {

using ir::Op, ir::U32, ir::U64;

/// Above every address of a process, yet within the 48 bits that a buffer descriptor holds.
constexpr uint64_t window = uint64_t{1} << 47;

/// Whether a value is made from the address of scratch.
enum class Origin : uint8_t { Unseen, Never, Always, Sometimes };

Origin either(Origin a, Origin b) {
  if (a == Origin::Unseen || b == Origin::Unseen)
    return std::max(a, b);
  return a == b ? a : Origin::Sometimes;
}

bool isScratchAddress(const ir::Node& node) {
  return node.op == Op::Input && static_cast<ir::Input>(node.immediate) == ir::Input::ScratchAddress;
}

Origin originOf(const ir::Node& node, const std::vector<Origin>& origins) {
  if (isScratchAddress(node))
    return Origin::Always;
  if (node.op == Op::Select || node.op == Op::Merge)
    return either(origins[node[1]], origins[node[2]]);
  if (node.type == ir::Type::B1 || (isPinned(node.op) && node.op != Op::Phi))
    return Origin::Never;
  Origin origin = node.op == Op::Phi ? Origin::Unseen : Origin::Never;
  for (const ir::Value operand : node.operands)
    origin = node.op == Op::Phi ? either(origin, origins[operand]) : std::max(origin, origins[operand]);
  return origin;
}

std::vector<Origin> findOrigins(const ir::Region& region) {
  std::vector<Origin> origins(region.size());
  for (bool changed = true; changed;) {
    changed = false;
    for (ir::Value value = 0; value < region.size(); ++value) {
      const Origin origin = either(origins[value], originOf(region[value], origins));
      changed |= std::exchange(origins[value], origin) != origin;
    }
  }
  return origins;
}

/// The high half of the address shares a word with a descriptor's flags, which fold once it is a constant. The low half
/// is enough to follow. Returns false if nothing uses either.
bool fixHighHalf(ir::Region& region) {
  for (ir::Value value = 0; value < region.size(); ++value) {
    if (!isScratchAddress(region[value]))
      continue;
    const ir::Value whole = region.append(region[value]);
    const ir::Value lowHalf = region.append({.op = Op::Low, .type = ir::Type::B32, .operands = {whole}});
    const ir::Value highHalf = region.append({.op = Op::Constant, .type = ir::Type::B32, .immediate = window >> 32});
    region.replace(value, region.append({.op = Op::Pack, .type = ir::Type::B64, .operands = {lowHalf, highHalf}}));
    return true;
  }
  return false;
}

void redirect(ir::Builder& builder, ir::Node& node, Origin origin) {
  builder.address = node.address;
  const U64 address{{&builder, node[ir::AccessIndex]}};
  const unsigned laneBits = std::countr_zero(builder.region().waveSize);
  const U32 own = ((low(address) >> laneBits) & ~3U) | (low(address) & 3);
  auto access = node.as<ir::Access>();
  if (origin == Origin::Always) {
    access.space = ir::Space::Scratch;
    node.operands[ir::AccessIndex] = own.value;
    node.operands[ir::AccessBias] = builder.constant(ir::Type::B32, 0);
  } else {
    access.space = ir::Space::Flat;
    node.operands[ir::AccessIndex] =
        select(high(address) == window >> 32, pack(own, ir::scratchAperture >> 32), address).value;
  }
  node.immediate = immediateOf(access);
}

} // namespace

ir::Region separateScratch(ir::Region region) {
  if (!fixHighHalf(region))
    return region;
  region = simplify(rebuild(region));
  const std::vector<Origin> origins = findOrigins(region);
  const std::vector<bool> varying = findVarying(region);
  ir::Builder builder(region);
  for (ir::Value value = 0; value < origins.size(); ++value) {
    ir::Node& node = region.nodes[value];
    if (!isAccess(node.op) || node.as<ir::Access>().space != ir::Space::Global)
      continue;
    const ir::Value address = node[ir::AccessIndex];
    if (varying[address] && origins[address] >= Origin::Always)
      redirect(builder, node, origins[address]);
    else if (origins[address] == Origin::Always)
      throw unsupported("the access at {:#x} reaches scratch on behalf of the whole wave", node.address);
  }
  for (ir::Node& node : region.nodes)
    if (isScratchAddress(node))
      node = {.op = Op::Constant, .type = node.type, .immediate = window};
  return rebuild(region);
}

} // namespace drywave::engine::lane
