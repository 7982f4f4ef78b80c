// Memory that can be mapped at several addresses, and in several processes.
#pragma once

#include "support/descriptor.h"

#include <atomic>
#include <cstdint>

namespace drywave::hip {

inline constexpr size_t pageBytes = 4096;

/// How another process of the same user finds a MemoryFile, for as long as that lives.
struct FileAddress {
  int32_t process, descriptor;
  uint64_t inode; ///< Tells it from a later file with the same descriptor.
};

/// Zeroed pages without an address. Failures are refusals.
class MemoryFile {
public:
  explicit MemoryFile(uint64_t size);
  explicit MemoryFile(Descriptor descriptor);
  explicit MemoryFile(FileAddress address);

  uint64_t size() const { return size_; }
  FileAddress address() const;
  /// A new one, which the caller owns.
  int duplicateDescriptor() const;

  /// Maps all of it anywhere, or its first `size` bytes in the place of whatever is at `start`.
  void* map() const { return map(nullptr, size_); }
  void* map(void* start, uint64_t size) const;

private:
  Descriptor descriptor_;
  uint64_t size_ = 0, inode_ = 0;
};

/// Puts private zeroed pages in the place of whatever is there.
void replaceWithZeros(void* start, uint64_t size);

/// How often an event has been recorded, and how many of those records have been reached, in all processes.
class SharedProgress {
public:
  struct Counts {
    std::atomic<uint64_t> recorded, reached;
  };

  SharedProgress() : SharedProgress(MemoryFile(sizeof(Counts))) {}
  explicit SharedProgress(MemoryFile memory);
  SharedProgress(const SharedProgress&) = delete;
  SharedProgress& operator=(const SharedProgress&) = delete;
  ~SharedProgress();

  const MemoryFile file;
  Counts& counts;
};

} // namespace drywave::hip
