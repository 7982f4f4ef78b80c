// Under a partial EXEC every vector write is a Merge with the register's old contents. Left alone, those keep dead
// values alive and hide that a value is uniform or an address is regular. But most of them are only ever read by lanes
// that the write reached.
//
// This pass works out, backwards from the effects, which lanes of each value anybody can see. The answer is a *demand*:
// a few masks, whose union covers those lanes. A store demands its own mask; an addition passes on what is demanded of
// it; ReadLane, Shuffle and the registers at an exit demand everything. Where a user's demand lies within a Merge's
// mask, the user reads the new value directly.

#include "ir/analysis.h"
#include "ir/masks.h"
#include "ir/passes.h"

#include <queue>

namespace drywave::ir {
namespace {

class Demand {
public:
  Demand() = default;
  explicit Demand(Value mask) : masks_{mask} {}
  static Demand everything() { return Demand(none); }

  bool isEverything() const { return masks_.contains(none); }
  bool isNothing() const { return masks_.empty(); }
  const SmallVector<Value, 6>& masks() const { return masks_; }

  /// Returns whether it grew.
  bool add(const Demand& more) {
    const unsigned before = masks_.size();
    for (Value mask : more.masks_)
      if (!isEverything() && !masks_.contains(mask))
        masks_.push_back(masks_.size() < maxMasks ? mask : none);
    return masks_.size() != before;
  }

  bool holdsForAll(auto predicate) const {
    return !isEverything() && std::all_of(masks_.begin(), masks_.end(), predicate);
  }

private:
  static constexpr unsigned maxMasks = 12;
  SmallVector<Value, 6> masks_; ///< `none` stands for all lanes.
};

class HiddenLanes {
public:
  explicit HiddenLanes(Region& region) : region_(region), varying_(findVarying(region)), demands_(region.size()) {}

  void run() {
    for (Value value = 0; value < region_.size(); ++value)
      if (hasEffect(region_[value].op))
        demand(value, Demand::everything());
    for (Value previous = none; !work_.empty();) {
      const Value user = work_.top();
      work_.pop();
      if (std::exchange(previous, user) == user && region_[user].op != Op::Phi)
        continue;
      for (unsigned i = 0; i < region_[user].operands.size(); ++i) {
        const auto [source, lanes] = resolve(user, i);
        demand(source, lanes);
      }
    }

    std::vector<std::tuple<Value, unsigned, Value>> edits;
    for (Value user = 0; user < region_.size(); ++user)
      for (unsigned i = 0; !demands_[user].isNothing() && i < region_[user].operands.size(); ++i)
        if (region_[region_[user][i]].op == Op::Merge)
          edits.emplace_back(user, i, resolve(user, i).first);
    for (auto [user, i, source] : edits)
      region_.nodes[user].operands[i] = source;
  }

private:
  void demand(Value value, const Demand& lanes) {
    if (demands_[value].add(varying_[value] ? lanes : Demand::everything()))
      work_.push(value);
  }

  /// The value that an operand may be read from, and the lanes of it that are seen.
  std::pair<Value, Demand> resolve(Value user, unsigned index) const {
    Value source = region_[user][index];
    if (!varying_[source])
      return {source, Demand::everything()};
    const Demand seen = demandOnOperand(user, index);
    Demand lanes = seen;
    while (region_[source].op == Op::Merge) {
      const Node& merge = region_[source];
      if (seen.holdsForAll([&](Value mask) { return isSubset(region_, mask, merge[0]); })) {
        source = merge[1];
        lanes = Demand(merge[0]); // Covers `seen`, and is the same for all readers.
      } else if (seen.holdsForAll([&](Value mask) { return areDisjoint(region_, mask, merge[0]); })) {
        source = merge[2];
        lanes = seen;
      } else {
        break;
      }
    }
    return {source, region_[source].op == Op::Merge ? seen : lanes};
  }

  Demand demandOnOperand(Value user, unsigned index) const {
    const Node& node = region_[user];
    if (isLaneWise(node.op))
      return demands_[user];
    if (isAccess(node.op))
      return Demand(node[AccessMask]);
    switch (node.op) {
    case Op::Merge:
      return index == 1 ? Demand(node[0]) : demands_[user];
    case Op::Probe:
      return Demand(node[0]);
    case Op::Ballot:
      return Demand(node[1]);
    case Op::Scatter:
      return Demand(node[2]);
    case Op::Shuffle:
      return index == 1 ? demands_[user] : Demand::everything();
    case Op::Phi:
      return demandOnEdge(user, index);
    default:
      return Demand::everything();
    }
  }

  /// A phi's demand may speak of masks that are computed later. Restate it in masks that exist on the edge.
  Demand demandOnEdge(Value phi, unsigned edge) const {
    if (demands_[phi].isEverything())
      return Demand::everything();
    Demand lanes;
    for (Value mask : demands_[phi].masks()) {
      Cover cover{region_, region_[phi].block, edge};
      lanes.add(cover.of(mask));
    }
    return lanes;
  }

  struct Cover {
    const Region& region;
    BlockId block;
    unsigned edge;
    std::vector<Value> passedPhis{};
    int patience = 200;

    Demand of(Value mask) {
      const Node& node = region[mask];
      if (region.isConstant(mask, 0))
        return {};
      if (node.block < block)
        return Demand(mask);
      if (--patience < 0)
        return Demand::everything();
      switch (node.op) {
      case Op::Phi:
        return node.block == block ? Demand(node[edge]) : ofLaterPhi(mask);
      case Op::Ballot:
        return of(node[1]);
      case Op::And:
        return ofEither(node[0], node[1]);
      case Op::Or:
      case Op::Xor:
        return ofAll(node.operands);
      case Op::Select:
        return ofAll({node[1], node[2]});
      default:
        return Demand::everything();
      }
    }

    Demand ofAll(const Operands& masks) {
      Demand lanes;
      for (Value mask : masks)
        lanes.add(of(mask));
      return lanes;
    }

    Demand ofLaterPhi(Value phi) {
      if (std::find(passedPhis.begin(), passedPhis.end(), phi) != passedPhis.end())
        return {};
      passedPhis.push_back(phi);
      return ofAll(region[phi].operands);
    }

    /// Either side of an And covers it. The one that descends from EXEC is the useful one.
    Demand ofEither(Value a, Value b) {
      if (complemented(region, a) != none || (complemented(region, b) == none && region[b].block > region[a].block))
        std::swap(a, b);
      const size_t passed = passedPhis.size();
      if (Demand lanes = of(a); !lanes.isEverything())
        return lanes;
      passedPhis.resize(passed);
      return of(b);
    }
  };

  Region& region_;
  std::vector<bool> varying_;
  std::vector<Demand> demands_;
  std::priority_queue<Value> work_; ///< Users before their operands.
};

} // namespace

Region dropHiddenLanes(Region region) {
  bool merges = false;
  for (const Node& node : region.nodes)
    merges |= node.op == Op::Merge;
  if (!merges)
    return region;
  HiddenLanes(region).run();
  return rebuild(region);
}

} // namespace drywave::ir
