#include "check/collector.h"

#include <algorithm>

namespace drywave::check {

void Collector::report(const Occurrence& occurrence, const std::function<void(Finding&)>& describe) {
  const auto& [tool, kind, code, kernel, address, otherAddress, possible] = occurrence;
  const Key<std::string_view> key{
      address, otherAddress, tool, possible, kind, code->target().target, code->bytes().size(), kernel->name};
  {
    const std::lock_guard lock(mutex_);
    if (const auto known = byOccurrence_.find(key); known != byOccurrence_.end()) {
      ++entries_[known->second].finding.count;
      return;
    }
  }
  Finding finding{.tool = tool,
                  .kind = std::string(kind),
                  .possible = possible,
                  .kernel = kernel->name,
                  .target = code->target().str(),
                  .sites = {Site::at(*code, *kernel, address)}};
  describe(finding);
  const size_t index = enter(std::move(finding));
  const std::lock_guard lock(mutex_);
  byOccurrence_.emplace(Key<std::string>(key), index);
}

void Collector::add(Finding finding) { enter(std::move(finding)); }

size_t Collector::enter(Finding finding) {
  std::string fingerprint = finding.fingerprint();
  const std::lock_guard lock(mutex_);
  const auto [place, isNew] = byFingerprint_.try_emplace(std::move(fingerprint), entries_.size());
  if (!isNew) {
    entries_[place->second].finding.count += finding.count;
    return place->second;
  }
  const bool suppressed = suppressions_.cover(finding);
  entries_.push_back({std::move(finding), suppressed});
  if (listener_ && !suppressed)
    listener_(entries_.back().finding);
  return place->second;
}

std::vector<Finding> Collector::findings() const {
  const std::lock_guard lock(mutex_);
  std::vector<Finding> findings;
  for (const Entry& entry : entries_)
    if (!entry.suppressed)
      findings.push_back(entry.finding);
  return findings;
}

uint64_t Collector::suppressed() const {
  const std::lock_guard lock(mutex_);
  return std::ranges::count_if(entries_, &Entry::suppressed);
}

void Collector::takeNews(const std::function<void(const News&)>& tell) {
  const std::lock_guard lock(mutex_);
  for (Entry& entry : entries_)
    if (const uint64_t told = std::exchange(entry.told, entry.finding.count); told != entry.told)
      tell({entry.finding, entry.told - told, told == 0});
}

} // namespace drywave::check
