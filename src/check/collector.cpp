#include "check/collector.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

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
  if (finding.allocation)
    origins_.explain(finding);
  std::string fingerprint = finding.fingerprint();
  return enter(std::move(finding), std::move(fingerprint));
}

size_t Collector::enter(Finding finding, std::string fingerprint) {
  const std::lock_guard lock(mutex_);
  const auto [place, isNew] = byFingerprint_.try_emplace(fingerprint, entries_.size());
  if (!isNew) {
    entries_[place->second].finding.count += finding.count;
    return place->second;
  }
  const bool suppressed = suppressions_.cover(finding);
  entries_.push_back({std::move(finding), std::move(fingerprint), suppressed});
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

/// A record is a fingerprint and a count, and the first time the finding too.
std::vector<std::string> Collector::takeNews() {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> records;
  for (Entry& entry : entries_)
    if (const uint64_t told = std::exchange(entry.told, entry.finding.count); told != entry.told)
      records.push_back(
          fmt::format("{} {} {}", entry.fingerprint, entry.told - told, told == 0 ? entry.finding.json() : ""));
  return records;
}

void Collector::addNews(std::string_view record) {
  const size_t count = record.find(' ') + 1, json = record.find(' ', count) + 1;
  Finding finding = json < record.size() ? Finding::fromJson(record.substr(json)) : Finding{};
  std::from_chars(record.data() + count, record.data() + json, finding.count);
  enter(std::move(finding), std::string(record.substr(0, count - 1)));
}

void printFinding(const Finding& finding) { std::fprintf(stderr, "drywave: %s\n", finding.text().c_str()); }

} // namespace drywave::check
