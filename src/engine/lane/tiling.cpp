#include "engine/lane/tiling.h"

#include "ir/elements.h"

#include <map>

namespace drywave::engine::lane {
namespace {

using ir::U32, numerics::Element, numerics::encodingOf, numerics::ProductForm;
using Axis = Place (*)(unsigned);

unsigned positionIn(std::span<const Bit> bits, Bit bit) {
  return std::find(bits.begin(), bits.end(), bit) - bits.begin();
}

Tiling tilingOf(const ProductForm& form, const numerics::Storage& storage, Axis line, Axis deep, unsigned extent) {
  const auto bitOf = [&](unsigned weight) { return weight < extent ? deep(weight) : block(weight / extent); };
  Tiling tiling;
  for (unsigned weight = 1; weight < form.size; weight *= 2)
    tiling.lanes.push_back(line(weight));
  for (const uint8_t position : storage.layout.groupBits)
    tiling.lanes.push_back(bitOf(1U << position));
  tiling.lanes.resize(std::countr_zero(form.waveSize), form.copied ? copied : unread);

  if (storage.element == Element::F64)
    tiling.slots.push_back(highDword);
  for (uint8_t position = 0; 1U << position < form.blocks * extent; ++position)
    if (!storage.layout.groupBits.contains(position))
      tiling.slots.push_back(bitOf(1U << position));
  return tiling;
}

/// Exchanges a bit of the slot with one of the lane. Where that told copies apart, each lane has what it needs.
void exchange(Fragment& fragment, unsigned slotBit, unsigned laneBit) {
  auto& [tiling, values] = fragment;
  const U32 lane = laneId(*values[0].builder);
  const ir::Bool isLow = (lane & (1U << laneBit)) == 0;
  const bool isAtHand = tiling.lanes[laneBit] == copied;
  std::swap(tiling.slots[slotBit], tiling.lanes[laneBit]);
  for (unsigned slot = 0; slot < values.size(); ++slot) {
    if ((slot >> slotBit & 1) != 0)
      continue;
    U32 &first = values[slot], &second = values[slot | 1U << slotBit];
    if (isAtHand) {
      first = second = select(isLow, first, second);
      continue;
    }
    const U32 received = shuffle(select(isLow, second, first), lane ^ (1U << laneBit));
    first = select(isLow, first, received);
    second = select(isLow, received, second);
  }
}

} // namespace

Place Tiling::placeOf(unsigned slot) const {
  Place place = 0;
  for (unsigned position = 0; position < slots.size(); ++position)
    place |= (slot >> position & 1) * slots[position];
  return place;
}

unsigned Tiling::slotOf(Place place) const {
  unsigned slot = 0;
  for (unsigned position = 0; position < slots.size(); ++position)
    slot |= (place & slots[position]) != 0 ? 1U << position : 0;
  return slot;
}

Place Tiling::extent() const {
  Place all = placeOf(slotCount() - 1);
  for (const Bit bit : lanes)
    all |= bit;
  return all;
}

Tiling Tiling::packed(Element element) const {
  return {lanes, {slots.begin() + std::countr_zero(32 / encodingOf(element).bits), slots.end()}};
}

Tiling factorTiling(const ProductForm& form, const numerics::Storage& storage, Axis line, unsigned extent) {
  return tilingOf(form, storage, line, depth, extent);
}

Tilings Tilings::of(const ProductForm& form) {
  return {.a = factorTiling(form, form.a, row, form.terms()),
          .b = factorTiling(form, form.b, column, form.depth),
          .c = tilingOf(form, form.c, column, row, form.size)};
}

U32 Fragment::at(Place place) const {
  return (place & padding) != 0 ? ir::constant<U32>(*values[0].builder, 0) : values[tiling.slotOf(place)];
}

U32 Fragment::gather(std::span<const Bit> lanes, Place place) const {
  unsigned fixed = 0, padded = 0;
  std::map<int, unsigned> moves; // The bits of the source lane, by how far left they are of where they come from.
  for (int position = 0; position < std::ssize(lanes); ++position) {
    const Bit bit = tiling.lanes[position];
    if (const int origin = bit == copied ? position : positionIn(lanes, bit); origin < std::ssize(lanes))
      moves[position - origin] |= 1U << position;
    else if ((place & bit) != 0)
      fixed |= 1U << position;
    padded |= lanes[position] == padding ? 1U << position : 0;
  }

  const U32 lane = laneId(*values[0].builder);
  U32 source = ir::constant<U32>(*lane.builder, fixed);
  for (const auto [distance, mask] : moves)
    source = source | ((distance < 0 ? lane >> -distance : lane << distance) & mask);
  return select((lane & padded) == 0, shuffle(at(place), source), 0);
}

Fragment Fragment::spreadOver(std::span<const Bit> lanes) const {
  // An exchange puts one bit where it belongs, and the bit that it displaces may belong in another lane.
  Fragment exchanged = *this;
  for (unsigned slotBit = 0; slotBit < tiling.slots.size(); ++slotBit) {
    const Bit& bit = exchanged.tiling.slots[slotBit];
    while (bit != copied && positionIn(lanes, bit) < lanes.size())
      exchange(exchanged, slotBit, positionIn(lanes, bit));
  }

  Fragment spread{.tiling = {.lanes = {lanes.begin(), lanes.end()}}};
  for (Place rest = tiling.extent() & ~(spread.tiling.extent() | copied | unread); rest != 0; rest &= rest - 1)
    spread.tiling.slots.push_back(rest & -rest);
  for (unsigned slot = 0; slot < spread.tiling.slotCount(); ++slot)
    spread.values.push_back(exchanged.gather(lanes, spread.tiling.placeOf(slot)));
  return spread;
}

Fragment unpack(Tiling tiling, std::span<const U32> registers, Element element, bool flushed) {
  const numerics::Encoding& encoding = encodingOf(element);
  Fragment fragment{std::move(tiling)};
  for (unsigned slot = 0; slot < fragment.tiling.slotCount(); ++slot) {
    U32 bits = ir::packedElement(registers, slot, std::min(encoding.bits, 32U));
    if (element == Element::Xf32)
      bits = bits & numerics::xf32Mask;
    fragment.values.push_back(flushed ? select((bits & encoding.infinity()) == 0, 0, bits) : bits);
  }
  return fragment;
}

ProductOperands::ProductOperands(ir::Builder& builder, const ir::Node& node, const ProductForm& form) {
  const unsigned endOfC = form.registersOfC(), endOfA = endOfC + form.registersOfA();
  const unsigned endOfB = endOfA + form.registersOfB();
  for (unsigned index = 0; index < node.operands.size(); ++index)
    (index < endOfC ? c : index < endOfA ? a : index < endOfB ? b : extras).push_back({{&builder, node[index]}});
}

} // namespace drywave::engine::lane
