#include "check/dynamic/defined_bytes.h"

#include "check/dynamic/zeroed_array.h"

#include <cstring>

namespace drywave::check {
namespace {

/// What an entry costs besides its flags, as a size of allocation.
constexpr uint64_t overhead = 1024;

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

} // namespace

void DefinedBytes::setPart(uint64_t offset, unsigned bytes, unsigned flags) const {
  unsigned touched = ((1U << bytes) - 1) << offset % 4;
  flags = flags << offset % 4 & touched;
  for (uint64_t index = offset / 4; touched != 0; ++index, touched >>= 4, flags >>= 4) {
    const std::atomic_ref place(cells_[index]);
    if ((touched & ~flags & 15) != 0)
      place.fetch_and(~(touched & ~flags), std::memory_order_relaxed);
    if ((flags & ~cell(index) & 15) != 0)
      place.fetch_or(flags & 15, std::memory_order_relaxed);
  }
}

void DefinedBytes::fill(uint64_t offset, uint64_t bytes, bool defined) const {
  const unsigned flags = defined ? 15 : 0;
  if (bytes <= 4)
    return set(offset, bytes, flags);
  const uint64_t head = std::min(bytes, -offset % 4), tail = (bytes - head) % 4;
  setPart(offset, head, flags);
  std::memset(cells_ + (offset + head) / 4, static_cast<int>(flags), (bytes - head) / 4);
  setPart(offset + bytes - tail, tail, flags);
}

DefinedAllocations& DefinedAllocations::shared() { return perProcess<DefinedAllocations>(); }

void DefinedAllocations::noteUninitialised(const device::Memory& memory, const void* start, uint64_t bytes) {
  const std::optional<device::Allocation> allocation = memory.find(start);
  if (!allocation || bytes > allocation->end() - addressOf(start))
    return;
  const uint64_t offset = addressOf(start) - allocation->address;
  if (const auto cells = cellsOf(*allocation))
    return DefinedBytes(cells.get()).fill(offset, bytes, false);

  const auto cells = zeroedArray<uint8_t>(DefinedBytes::cellsFor(allocation->size));
  DefinedBytes(cells.get()).fill(0, offset, true);
  DefinedBytes(cells.get()).fill(offset + bytes, allocation->size - offset - bytes, true);
  const std::lock_guard lock(mutex_);
  if (bytesHeld_ += allocation->size + overhead; bytesHeld_ > bytesAllowed_)
    dropFreed();
  entries_[allocation->address] = {&memory, allocation->address, allocation->size, allocation->serial, cells};
}

void DefinedAllocations::dropFreed() {
  std::erase_if(entries_, [](const auto& item) {
    const Entry& entry = item.second;
    const auto live = entry.memory->find(reinterpret_cast<const void*>(entry.address));
    return !live || live->serial != entry.serial;
  });
  bytesHeld_ = 0;
  for (const auto& [address, entry] : entries_)
    bytesHeld_ += entry.size + overhead;
  bytesAllowed_ = 2 * bytesHeld_ + (16 << 20);
}

void DefinedAllocations::noteWrite(const void* start, uint64_t bytes, const void* source) {
  const Entry to = holding(start, bytes), from = holding(source, bytes);
  if (!to.cells)
    return;
  const DefinedBytes written(to.cells.get()), read(from.cells.get());
  const uint64_t offset = addressOf(start) - to.address;
  if (!read && bytes == to.size) {
    const std::lock_guard lock(mutex_);
    entries_.erase(to.address);
    return;
  }
  if (!read)
    return written.fill(offset, bytes, true);
  for (uint64_t done = 0; done < bytes; done += 4)
    written.set(offset + done, std::min<uint64_t>(bytes - done, 4), read.get(addressOf(source) - from.address + done));
}

void DefinedAllocations::forget(const device::Memory& memory) {
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& item) { return item.second.memory == &memory; });
}

std::shared_ptr<uint8_t[]> DefinedAllocations::cellsOf(const device::Allocation& allocation) {
  const Entry entry = holding(allocation.pointer(), allocation.size);
  return entry.address == allocation.address && entry.serial == allocation.serial ? entry.cells : nullptr;
}

DefinedAllocations::Entry DefinedAllocations::holding(const void* start, uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto next = entries_.upper_bound(addressOf(start));
  if (next == entries_.begin())
    return {};
  const Entry& entry = std::prev(next)->second;
  return addressOf(start) + bytes <= entry.address + entry.size ? entry : Entry{};
}

} // namespace drywave::check
