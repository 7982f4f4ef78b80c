// Where every tool sends what it finds.
#pragma once

#include "check/finding.h"
#include "check/origins.h"
#include "check/suppressions.h"
#include "support/fork.h"

#include <functional>
#include <map>

namespace drywave::check {

/// What tells a repeat from a new finding, before anything slow has been looked up.
struct Occurrence {
  Tool tool = Tool::Memory;
  std::string_view kind; ///< A literal, or else text that outlives the collector.
  const object::CodeObject* code = nullptr;
  const object::Kernel* kernel = nullptr; ///< One of `code`'s.
  uint64_t address = 0;                   ///< Of the instruction, in the image.
  uint64_t otherAddress = 0;              ///< Of a second instruction, where one has a part.
  bool possible = false;
};

/// Folds repeats and drops what is suppressed. Every member may be called from any thread.
class Collector {
public:
  /// Hears of each finding once, when it first happens. Calls do not overlap.
  using Listener = std::function<void(const Finding&)>;

  explicit Collector(Suppressions suppressions = {}, Listener listener = {})
      : suppressions_(std::move(suppressions)), listener_(std::move(listener)) {}

  /// Counts the occurrence. Only the first time is `describe` called, with a finding that has all that the occurrence
  /// says, and one site. A repeat costs a lock and a look-up.
  void report(const Occurrence& occurrence, const std::function<void(Finding&)>& describe);
  /// Adds a finding that is complete, with its count.
  void add(Finding finding);

  /// In the order in which they first happened.
  std::vector<Finding> findings() const;
  /// How many findings were suppressed, not counting repeats.
  uint64_t suppressed() const;

  /// What has happened since the last call, as records of text for the `addNews` of a collector in another process.
  std::vector<std::string> takeNews();
  void addNews(std::string_view record);

  /// A front tells it of the program's allocations, and findings then say where theirs were made and freed.
  Origins& origins() { return origins_; }

private:
  struct Entry {
    Finding finding;
    std::string fingerprint;
    bool suppressed = false;
    uint64_t told = 0;
  };
  /// It holds the kernel's name and not its address, which the next module that is loaded may reuse.
  template <typename Name>
  using Key = std::tuple<uint64_t, uint64_t, Tool, bool, std::string_view, const target::Target*, size_t, Name>;

  size_t enter(Finding finding);
  size_t enter(Finding finding, std::string fingerprint);

  Suppressions suppressions_;
  Listener listener_;
  Origins origins_;
  mutable ForkSafeMutex mutex_;
  std::vector<Entry> entries_;
  std::map<std::string, size_t> byFingerprint_;
  std::map<Key<std::string>, size_t, std::less<>> byOccurrence_;
};

/// A listener that writes to standard error.
void printFinding(const Finding& finding);

} // namespace drywave::check
