#include "hip/allocations.h"

#include "device/observer.h"
#include "hip/checking.h"
#include "hip/notes.h"
#include "hip/status.h"

#include <algorithm>

namespace drywave::hip {
namespace {

using device::MemoryKind;
using Origin = Buffer::Origin;

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

Buffer describe(void* start, size_t size, device::AllocationTraits traits, Origin origin,
                std::shared_ptr<Lender> lender) {
  Buffer buffer{.origin = origin, .lender = std::move(lender), .notes = std::make_shared<Notes>()};
  buffer.address = addressOf(start);
  buffer.size = size;
  buffer.kind = traits.kind;
  buffer.flags = traits.flags;
  buffer.name = std::move(traits.name);
  return buffer;
}

bool followsPeerAccess(const Buffer& buffer) {
  return !buffer.isOnHost() && !buffer.lender && buffer.origin != Origin::Mapped;
}

/// Whether the device's own memory holds it, so that it is no guest there.
bool isAtHome(const Buffer& buffer, const Gpu& gpu) {
  return buffer.origin == Origin::Allocated && buffer.device == gpu.ordinal;
}

} // namespace

bool Buffer::isOnHost() const {
  return kind == MemoryKind::Host || kind == MemoryKind::Registered || kind == MemoryKind::Managed;
}

void Allocations::grant(Record& record, Gpu& guest, Access access) {
  if (isAtHome(record, guest))
    return;
  device::Memory& memory = guest.device.memory();
  if (const auto granted = record.guests.find(guest.ordinal); granted != record.guests.end()) {
    if (granted->second == access)
      return;
    memory.unregisterRange(record.pointer());
    record.guests.erase(granted);
  }
  if (access != Access::None &&
      memory.registerRange(record.pointer(), record.size,
                           {record.kind, record.flags, access == Access::ReadWrite, record.name}))
    record.guests[guest.ordinal] = access;
}

void Allocations::add(Gpu& gpu, Buffer buffer) {
  noteAllocated(buffer.pointer());
  buffer.device = gpu.ordinal;
  buffer.serial = ++serial_;
  Record& record = records_[buffer.address];
  static_cast<Buffer&>(record) = std::move(buffer);
  if (record.origin == Origin::Mapped)
    return;
  for (Gpu& guest : gpus_)
    if (&guest == &gpu || record.isOnHost() ||
        (followsPeerAccess(record) && peers_.contains({guest.ordinal, gpu.ordinal})))
      grant(record, guest, Access::ReadWrite);
}

void Allocations::remove(Record& record) {
  noteFreed(record.pointer());
  for (Gpu& guest : gpus_)
    grant(record, guest, Access::None);
  record.notes->unshare(record.pointer());
  if (record.origin == Origin::Allocated)
    gpus_[record.device].device.memory().free(record.pointer());
  records_.erase(uint64_t{record.address});
}

bool Allocations::overlaps(uint64_t first, uint64_t end) const {
  const auto next = records_.lower_bound(end);
  return next != records_.begin() && std::prev(next)->second.end() > first;
}

void* Allocations::allocate(Gpu& gpu, size_t size, device::AllocationTraits traits, std::shared_ptr<Lender> lender) {
  if (size == 0)
    return nullptr;
  gpu.active = true;
  void* start = gpu.device.memory().allocate(size, traits);
  require(start != nullptr, Status::OutOfMemory);
  // What has a name is the runtime's own, such as an array.
  if (device::Observer* observer = gpu.device.observer();
      observer != nullptr && traits.kind == MemoryKind::Device && traits.name.empty())
    observer->noteUninitialised(start, size);
  const std::lock_guard lock(mutex_);
  add(gpu, describe(start, size, std::move(traits), Origin::Allocated, std::move(lender)));
  return start;
}

bool Allocations::adopt(Gpu& gpu, void* start, size_t size, device::AllocationTraits traits, Origin origin,
                        std::shared_ptr<Lender> lender) {
  const uint64_t first = addressOf(start), end = first + size;
  if (end <= first || std::ranges::any_of(gpus_, [&](Gpu& any) { return any.device.memory().reserves(first); }))
    return false;
  const std::lock_guard lock(mutex_);
  if (overlaps(first, end))
    return false;
  add(gpu, describe(start, size, std::move(traits), origin, std::move(lender)));
  return true;
}

bool Allocations::free(const void* start) {
  std::shared_ptr<Lender> lender; // Its destructor may come here too, so it outlives the lock.
  const std::lock_guard lock(mutex_);
  const auto found = records_.find(addressOf(start));
  if (found == records_.end())
    return false;
  lender = found->second.lender;
  remove(found->second);
  return true;
}

Buffer Allocations::expectBack(const void* start) const {
  std::optional<Buffer> buffer = find(start);
  require(buffer && buffer->pointer() == start &&
          (buffer->origin == Origin::Allocated || (buffer->origin == Origin::Adopted && buffer->lender)));
  if (buffer->lender)
    buffer->lender->expectBack(*buffer);
  return std::move(*buffer);
}

void Allocations::giveBack(const void* start) {
  if (const std::optional<Buffer> buffer = find(start); buffer && buffer->lender)
    buffer->lender->takeBack(*buffer);
  else
    free(start);
}

void Allocations::reset(Gpu& gpu) {
  for (Gpu& other : gpus_) {
    setPeerAccess(gpu, other, false);
    setPeerAccess(other, gpu, false);
  }
  std::vector<const void*> doomed;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [address, record] : records_) {
      const bool isVariable = record.origin == Origin::Adopted && record.kind == MemoryKind::Managed;
      if (record.device == gpu.ordinal && !isVariable && record.origin != Origin::Mapped)
        doomed.push_back(record.pointer());
    }
  }
  for (const void* start : doomed)
    giveBack(start);
}

std::optional<Buffer> Allocations::find(const void* address) const {
  const std::lock_guard lock(mutex_);
  if (const auto next = records_.upper_bound(addressOf(address)); next != records_.begin())
    if (const Record& record = std::prev(next)->second; addressOf(address) < record.end())
      return Buffer(record);
  for (Gpu& gpu : gpus_)
    if (std::optional<device::Allocation> own = gpu.device.memory().find(address))
      return Buffer{std::move(*own), gpu.ordinal, Origin::Device, nullptr, std::make_shared<Notes>()};
  return std::nullopt;
}

bool Allocations::isDangling(const void* address) const {
  const auto reserves = [&](Gpu& gpu) { return gpu.device.memory().reserves(addressOf(address)); };
  return (isReserved(address, 1) || std::ranges::any_of(gpus_, reserves)) && !find(address);
}

void Allocations::reserve(const void* start, size_t size) {
  const std::lock_guard lock(mutex_);
  reserved_[addressOf(start)] = addressOf(start) + size;
}

bool Allocations::unreserve(const void* start, size_t size) {
  const std::lock_guard lock(mutex_);
  const auto range = reserved_.find(addressOf(start));
  if (range == reserved_.end() || range->second - range->first != size || overlaps(range->first, range->second))
    return false;
  reserved_.erase(range);
  return true;
}

bool Allocations::isReserved(const void* start, size_t size) const {
  const std::lock_guard lock(mutex_);
  // Neighbouring ranges count as one.
  uint64_t end = addressOf(start);
  auto range = reserved_.upper_bound(end);
  if (range == reserved_.begin())
    return false;
  for (--range; range != reserved_.end() && range->first <= end && range->second > end; ++range)
    end = range->second;
  return size != 0 && size <= end - addressOf(start);
}

void Allocations::setAccess(const void* start, Gpu& guest, Access access) {
  const std::lock_guard lock(mutex_);
  if (const auto found = records_.find(addressOf(start)); found != records_.end())
    grant(found->second, guest, access);
}

Access Allocations::accessOf(const void* start, const Gpu& guest) const {
  const std::lock_guard lock(mutex_);
  const auto found = records_.find(addressOf(start));
  if (found == records_.end())
    return Access::None;
  const Record& record = found->second;
  if (isAtHome(record, guest))
    return Access::ReadWrite;
  const auto granted = record.guests.find(guest.ordinal);
  return granted != record.guests.end() ? granted->second : Access::None;
}

bool Allocations::setPeerAccess(Gpu& guest, const Gpu& owner, bool enabled) {
  const std::lock_guard lock(mutex_);
  const std::pair pair(guest.ordinal, owner.ordinal);
  if (enabled ? !peers_.insert(pair).second : peers_.erase(pair) == 0)
    return false;
  for (auto& [address, record] : records_)
    if (record.device == owner.ordinal && followsPeerAccess(record))
      grant(record, guest, enabled ? Access::ReadWrite : Access::None);
  return true;
}

} // namespace drywave::hip
