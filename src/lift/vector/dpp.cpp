// A wave is made of rows of 16 lanes, and a row of four banks of four. A DPP16 control names, for each lane, the lane
// from which its first source comes. That lane may be out of range or switched off in EXEC; then the reader either
// sits out or, with bound_ctrl, reads zero. `fi` lets it read a lane that is switched off. The row and bank masks
// keep further lanes from writing, but not from being read.
//
// DPP8 is a free choice within each group of eight lanes. It has no masks, and always reads zero.
#include "lift/vector/dpp.h"

namespace drywave::lift {
namespace {

struct Route {
  U32 from;
  Bool exists;
};

/// Each lane's pick within its group of `1 << bits` lanes, from a packed list.
U32 pickInGroup(U32 lane, int64_t list, unsigned bits) {
  unsigned last = (1U << bits) - 1;
  return (lane & ~last) | field(ir::constant<U32>(*lane.builder, list) >> (lane & last) * bits, 0, bits);
}

std::optional<Route> routeOf(Lifter& lifter) {
  U32 lane = laneId(lifter.builder()), row = lane & ~15, column = lane & 15;
  Bool always = lifter.constant<Bool>(true);
  if (auto list = lifter.modifier("dpp8"))
    return Route{pickInGroup(lane, *list, 3), always};
  if (auto list = lifter.modifier("quad_perm"))
    return Route{pickInGroup(lane, *list, 2), always};
  if (auto n = lifter.modifier("row_shl"))
    return Route{lane + *n, column < 16 - *n};
  if (auto n = lifter.modifier("row_shr"))
    return Route{lane - *n, column >= *n};
  if (auto n = lifter.modifier("row_ror"))
    return Route{row | ((lane - *n) & 15), always};
  if (auto n = lifter.modifier("row_xmask"))
    return Route{lane ^ *n, always};
  for (std::string_view share : {"row_share", "row_newbcast"})
    if (auto n = lifter.modifier(share))
      return Route{row | *n, always};
  if (lifter.flag("row_mirror"))
    return Route{lane ^ 15, always};
  if (lifter.flag("row_half_mirror"))
    return Route{lane ^ 7, always};
  // Lane 15 of each row goes to the next row, or lane 31 to the upper half of the wave.
  if (auto last = lifter.modifier("row_bcast"))
    return Route{(lane & ~*last) - 1, lane > *last};
  if (lifter.flag("wave_shl"))
    return Route{lane + 1, lane != 63};
  if (lifter.flag("wave_shr"))
    return Route{lane - 1, lane != 0};
  if (lifter.flag("wave_rol"))
    return Route{lane + 1, always};
  if (lifter.flag("wave_ror"))
    return Route{lane - 1, always};
  return std::nullopt;
}

uint64_t lanesOfRowsAndBanks(int64_t rows, int64_t banks) {
  uint64_t lanes = 0;
  for (unsigned lane = 0; lane < 64; ++lane)
    lanes |= uint64_t(rows >> (lane / 16) & banks >> (lane / 4 % 4) & 1) << lane;
  return lanes;
}

} // namespace

std::optional<Dpp> Dpp::of(Lifter& lifter) {
  std::optional<int64_t> rows = lifter.modifier("row_mask");
  if (!rows && !lifter.modifier("dpp8"))
    return std::nullopt;
  std::optional<Route> route = routeOf(lifter);
  if (!route)
    throw invalidInput("the target has no such DPP control");

  Dpp dpp;
  dpp.from_ = route->from;
  dpp.exists_ = route->exists;
  dpp.readable_ = lifter.flag("fi") ? lifter.constant<Bool>(true) : lifter.exec().lane();
  dpp.readsZero_ = !rows || lifter.modifier("bound_ctrl").has_value();
  dpp.lanes_ = lifter.exec();
  if (uint64_t enabled = lanesOfRowsAndBanks(rows.value_or(15), lifter.modifier("bank_mask", 15)); ~enabled != 0)
    dpp.lanes_.value =
        lifter.builder().binary(ir::Op::And, dpp.lanes_.value, Mask::fromBits(lifter.constant<U64>(enabled)).value);
  if (!dpp.readsZero_)
    dpp.lanes_ = dpp.lanes_.where(dpp.exists_ & (shuffle(select<U32>(dpp.readable_, 1, 0), dpp.from_) != 0));
  return dpp;
}

U32 Dpp::fetch(U32 source) const {
  return readsZero_ ? select(exists_, shuffle(select(readable_, source, 0), from_), 0) : shuffle(source, from_);
}

} // namespace drywave::lift
