// What a program has said about one allocation since it was made.
#pragma once

#include "hip/shared_memory.h"
#include "support/fork.h"

#include <functional>
#include <map>
#include <optional>
#include <vector>

namespace drywave::hip {

/// The ordinals of what is no device.
inline constexpr int hostOrdinal = -1, noOrdinal = -2;

/// For one page. Both sides reach the same memory here, so advice is only kept to be read back.
struct Advice {
  bool readMostly = false, coarseGrained = false;
  int preferred = noOrdinal, lastPrefetched = noOrdinal;
  uint64_t accessedBy = 0; ///< Bit 0 for the host, and the next for each device.
};

class Notes {
public:
  /// Each of these covers all pages that the range touches.
  void advise(const void* start, size_t size, const std::function<void(Advice&)>& change);
  std::vector<Advice> adviceOn(const void* start, size_t size);

  /// Moves the allocation's pages into a file, unless that has been done. Nothing may be writing to them.
  FileAddress share(void* start, size_t size);
  /// Makes them private again, and zero.
  void unshare(void* start);

  std::atomic<bool> synchronizesTransfers = false;

private:
  using Stretches = std::map<uint64_t, Advice>;
  std::pair<Stretches::iterator, Stretches::iterator> isolate(const void* start, size_t size);

  ForkSafeMutex mutex_;
  Stretches stretches_; ///< Each lasts from its first page to the next one's.
  std::optional<MemoryFile> file_;
};

} // namespace drywave::hip
