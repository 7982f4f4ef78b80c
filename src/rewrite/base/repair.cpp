// The code is decoded again from its bytes, so that what is checked is what will run. Adding a wait never creates a
// need for another, but one place may hide a second need behind its first, so this goes round until nothing is found.
#include "rewrite/base/repair.h"

#include "isa/hazards.h"
#include "isa/missing_waits.h"

#include <set>

namespace drywave::rewrite {
namespace {

class Round {
public:
  Round(const Listing& listing, ByteView bytes, const target::Target& target)
      : listing_(listing), bytes_(bytes), target_(target) {}

  /// Whether the group lacks anything.
  bool examine(std::span<const Placed* const> group) {
    const size_t known = insertions_.size();
    isa::Flows flows;
    for (const Placed* placed : group)
      explore(flows, listing_.addressOf(placed->entry), listing_.addressOf(placed->end), placed->function->waveSize());
    // A call that has gone by way of an island has a target of its own.
    for (const Placed* placed : group)
      for (const isa::Step& step : flows.at(listing_.addressOf(placed->entry)).steps())
        if (step.transfer == isa::Transfer::Call && step.target && !codeAt(*step.target).empty())
          explore(flows, *step.target, std::nullopt, placed->function->waveSize());

    for (const Placed* placed : group) {
      for (const isa::Lapse& lapse :
           isa::findMissingWaits(flows.at(listing_.addressOf(placed->entry)), flows, target_)) {
        std::vector<std::string>& lines = insertions_[lapse.step->instruction.address];
        if (std::string cure = lapse.cure(target_); std::ranges::find(lines, cure) == lines.end())
          lines.push_back(std::move(cure));
      }
    }
    for (const Placed* placed : group)
      cureHazards(flows.at(listing_.addressOf(placed->entry)));
    return insertions_.size() != known;
  }

  const Listing::Insertions& insertions() const { return insertions_; }

private:
  ByteView codeAt(uint64_t address) const {
    return address - listing_.start() < bytes_.size() ? bytes_.subspan(address - listing_.start()) : ByteView{};
  }

  void explore(isa::Flows& flows, uint64_t entry, std::optional<uint64_t> end, unsigned waveSize) const {
    flows.try_emplace(entry, isa::Code{&target_, waveSize, [this](uint64_t address) { return codeAt(address); }}, entry,
                      end);
  }

  /// What goes in between the two instructions for another's sake counts for this hazard too.
  void cureHazards(const isa::ControlFlow& flow) {
    std::vector<isa::Hazard> hazards = isa::findHazards(flow, target_);
    const auto addressOf = [&](uint32_t step) { return flow[step].instruction.address; };
    std::ranges::sort(hazards, {}, [&](const isa::Hazard& hazard) {
      return std::pair(addressOf(hazard.second), hazard.rule->spacing);
    });
    std::map<isa::Spacing, std::map<uint64_t, unsigned>> added;
    for (isa::Hazard& hazard : hazards) {
      std::map<uint64_t, unsigned>& lengths = added[hazard.rule->spacing];
      for (auto between = lengths.upper_bound(addressOf(hazard.first)); between != lengths.end(); ++between)
        hazard.found += between->second;
      if (hazard.found >= hazard.needed)
        continue;
      lengths[addressOf(hazard.second)] = hazard.needed - hazard.found;
      std::ranges::move(hazard.cure(), std::back_inserter(insertions_[addressOf(hazard.second)]));
    }
  }

  const Listing& listing_;
  ByteView bytes_;
  const target::Target& target_;
  Listing::Insertions insertions_;
};

} // namespace

Bytes repair(Listing& listing, std::span<const Placed> functions, const target::Target& target) {
  constexpr unsigned maxRounds = 32;
  std::map<const Group*, std::vector<const Placed*>> unsettled;
  for (const Placed& placed : functions)
    unsettled[&placed.function->group()].push_back(&placed);

  for (unsigned count = 0; count < maxRounds; ++count) {
    Bytes bytes = listing.layOut();
    Round round(listing, bytes, target.hardware());
    std::erase_if(unsettled, [&](const auto& group) { return !round.examine(group.second); });
    if (unsettled.empty())
      return bytes;
    listing.insert(round.insertions());
  }
  throw unsettled.begin()->second.front()->function->sites().front().refusal(
      "the waits of the code from here on do not settle");
}

} // namespace drywave::rewrite
