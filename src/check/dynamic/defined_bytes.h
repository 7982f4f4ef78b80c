// Which bytes of memory have been given a value.
#pragma once

#include "device/memory.h"
#include "support/fork.h"

#include <map>

namespace drywave::check {

/// A view of one flag for each byte. The flags of a dword are the low four bits of a cell, so that threads which write
/// different dwords share nothing.
class DefinedBytes {
public:
  /// With one to spare, for reading a misaligned dword.
  static size_t cellsFor(uint64_t bytes) { return bytes / 4 + 2; }

  explicit DefinedBytes(uint8_t* cells = nullptr) : cells_(cells) {}
  explicit operator bool() const { return cells_ != nullptr; }

  /// The flags of the four bytes from `offset` on.
  unsigned get(uint64_t offset) const {
    const unsigned shift = offset % 4;
    return shift == 0 ? cell(offset / 4) : (cell(offset / 4) | cell(offset / 4 + 1) << 4) >> shift & 15;
  }
  /// Whether all of each dword that these bytes reach is defined.
  bool coversDwordsOf(uint64_t offset, uint64_t bytes) const {
    unsigned common = 15;
    for (uint64_t index = offset / 4; 4 * index < offset + bytes; ++index)
      common &= cell(index);
    return common == 15;
  }
  /// Sets the flags of up to four bytes.
  void set(uint64_t offset, unsigned bytes, unsigned flags) const {
    if (bytes == 4 && offset % 4 == 0)
      std::atomic_ref(cells_[offset / 4]).store(flags, std::memory_order_relaxed);
    else
      setPart(offset, bytes, flags);
  }
  void fill(uint64_t offset, uint64_t bytes, bool defined) const;

private:
  unsigned cell(uint64_t index) const { return std::atomic_ref(cells_[index]).load(std::memory_order_relaxed); }
  void setPart(uint64_t offset, unsigned bytes, unsigned flags) const;

  uint8_t* cells_;
};

/// The flags of the allocations that were handed out uninitialised, until the host writes one whole. All others count
/// as defined. There is one for the process, since a device may write to its peers' memory. Every member may be called
/// from any thread.
class DefinedAllocations {
public:
  static DefinedAllocations& shared();

  void noteUninitialised(const device::Memory& memory, const void* start, uint64_t bytes);
  void noteWrite(const void* start, uint64_t bytes, const void* source);
  /// Comes before `memory` is destroyed.
  void forget(const device::Memory& memory);

  /// Null if the allocation has no flags.
  std::shared_ptr<uint8_t[]> cellsOf(const device::Allocation& allocation);

private:
  struct Entry {
    const device::Memory* memory = nullptr;
    uint64_t address = 0, size = 0, serial = 0;
    std::shared_ptr<uint8_t[]> cells;
  };

  Entry holding(const void* start, uint64_t bytes);
  void dropFreed();

  std::mutex mutex_;
  std::map<uint64_t, Entry> entries_;
  uint64_t bytesHeld_ = 0, bytesAllowed_ = 0; ///< Freed allocations are looked for when the first passes the second.
};

} // namespace drywave::check
