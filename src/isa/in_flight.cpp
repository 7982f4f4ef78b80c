#include "isa/in_flight.h"

namespace drywave::isa {

void InFlight::start(const Step& step, Tracking tracking, unsigned capacity) {
  if (tracking.inOrder) {
    for (Entry& entry : entries_)
      entry.younger += entry.counter == tracking.counter && entry.inOrder;
    std::erase_if(entries_,
                  [&](const Entry& entry) { return entry.counter == tracking.counter && entry.younger >= capacity; });
  }
  const auto result = std::ranges::find_if(step.effects.uses, &Use::writes);
  const bool hasResult = result != step.effects.uses.end();
  if (hasResult || (step.effects.is(DataShare) && step.effects.is(Stores)))
    add({&step, tracking.counter, tracking.inOrder, 0, hasResult ? result->registers : Registers{}});
}

void InFlight::wait(Wait wait) {
  std::erase_if(entries_, [&](const Entry& entry) {
    return (wait.counters & bitOf(entry.counter)) != 0 && entry.younger >= wait.outstanding;
  });
}

bool InFlight::merge(const InFlight& other) {
  bool changed = false;
  for (const Entry& entry : other.entries_)
    changed |= add(entry);
  return changed;
}

bool InFlight::add(const Entry& entry) {
  const auto place = std::ranges::lower_bound(entries_, entry.identity(), {}, &Entry::identity);
  if (place == entries_.end() || place->identity() != entry.identity()) {
    entries_.insert(place, entry);
    return true;
  }
  const bool isYounger = entry.younger < place->younger;
  if (isYounger)
    *place = entry;
  return isYounger;
}

} // namespace drywave::isa
