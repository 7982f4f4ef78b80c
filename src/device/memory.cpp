#include "device/memory.h"

#include "device/arena.h"
#include "device/host_machine.h"
#include "device/residence.h"
#include "support/bits.h"
#include "support/fork.h"

#include <cstring>
#include <deque>

namespace drywave::device {
namespace {

constexpr size_t rememberedFrees = 4096;
constexpr uint64_t loadGranule = 64;

uint64_t addressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

bool countsAgainstCapacity(MemoryKind kind) { return kind == MemoryKind::Device || kind == MemoryKind::Managed; }

uint64_t distance(const Allocation& allocation, uint64_t address) {
  if (address < allocation.address)
    return allocation.address - address;
  return address < allocation.end() ? 0 : address - allocation.end() + 1;
}

/// Call it without the lock of a Memory, which the holder of the Residence's may want.
void forgetOnCard(uint64_t address, bool borrowed) {
  if (Residence* residence = Residence::ifInUse())
    residence->forget(address, borrowed);
}

template <size_t Bytes>
void repeat(uint8_t* to, uint32_t value, uint64_t bytes) {
  for (uint64_t done = 0; done < bytes; done += Bytes)
    std::memcpy(to + done, &value, Bytes);
}

struct Record : Allocation {
  Arena* arena = nullptr; ///< Null for a registered range.
  std::vector<engine::Window> writableParts;
};

} // namespace

std::string_view nameOf(MemoryKind kind) {
  constexpr std::array names{"device", "host", "managed", "registered", "image", "runtime"};
  return names.at(static_cast<size_t>(kind));
}

struct Memory::State {
  void add(uint64_t address, uint64_t size, AllocationTraits traits, Arena* arena) {
    live[address] = {
        {address, size, traits.kind, traits.flags, traits.writable, false, ++serial, std::move(traits.name)}, arena};
  }

  /// The last record that starts at or before `address`.
  Record* from(uint64_t address) {
    const auto next = live.upper_bound(address);
    return next == live.begin() ? nullptr : &std::prev(next)->second;
  }

  void remove(Record& record) {
    if (record.kind != MemoryKind::Runtime) {
      freed.emplace_back(record).freed = true;
      if (freed.size() > rememberedFrees)
        freed.pop_front();
    }
    live.erase(uint64_t{record.address});
  }

  ForkSafeMutex mutex;
  Arena small{uint64_t{64} << 30, Arena::Pages::Small}, large{uint64_t{1} << 40, Arena::Pages::Huge};
  std::map<uint64_t, Record> live;
  std::deque<Allocation> freed;
  uint64_t used = 0, serial = 0;
};

Memory::Memory(uint64_t capacity) : capacity_(capacity), state_(std::make_unique<State>()) {}
Memory::~Memory() {
  for (const auto& [address, record] : state_->live)
    forgetOnCard(address, record.arena == nullptr);
}

void* Memory::allocate(uint64_t size, AllocationTraits traits) {
  const std::lock_guard lock(state_->mutex);
  const bool counts = countsAgainstCapacity(traits.kind);
  if (size > (counts ? capacity_ - state_->used : hostMemoryBytes()))
    return nullptr;

  // Most of a scratch allocation is never touched, which a huge page would not notice.
  const bool huge = size >= Arena::hugePage && traits.kind != MemoryKind::Runtime;
  for (Arena* arena : {huge ? &state_->large : &state_->small, huge ? &state_->small : &state_->large})
    if (const uint64_t address = arena->take(size)) {
      state_->used += counts ? size : 0;
      state_->add(address, size, std::move(traits), arena);
      return reinterpret_cast<void*>(address);
    }
  return nullptr;
}

bool Memory::free(const void* pointer) {
  std::unique_lock lock(state_->mutex);
  Record* record = state_->from(addressOf(pointer));
  if (record == nullptr || record->pointer() != pointer || record->arena == nullptr)
    return false;
  ++generation_;
  state_->used -= countsAgainstCapacity(record->kind) ? record->size : 0;
  record->arena->give(record->address);
  state_->remove(*record);
  lock.unlock();
  forgetOnCard(addressOf(pointer), false);
  return true;
}

void Memory::allowWrites(const void* pointer, uint64_t size) {
  const std::lock_guard lock(state_->mutex);
  const uint64_t address = addressOf(pointer);
  if (Record* record = state_->from(address); record != nullptr && address + size <= record->end())
    record->writableParts.push_back({address, address + size});
}

bool Memory::registerRange(const void* pointer, uint64_t size, AllocationTraits traits) {
  const std::lock_guard lock(state_->mutex);
  const uint64_t address = addressOf(pointer);
  if (address == 0 || address + size <= address || state_->small.holds(address) || state_->large.holds(address))
    return false;
  if (const Record* last = state_->from(address + size - 1); last != nullptr && last->end() > address)
    return false;
  state_->add(address, size, std::move(traits), nullptr);
  return true;
}

bool Memory::unregisterRange(const void* pointer) {
  std::unique_lock lock(state_->mutex);
  Record* record = state_->from(addressOf(pointer));
  if (record == nullptr || record->pointer() != pointer || record->arena != nullptr)
    return false;
  ++generation_;
  state_->remove(*record);
  lock.unlock();
  forgetOnCard(addressOf(pointer), true);
  return true;
}

std::optional<Allocation> Memory::find(const void* pointer) const {
  const std::lock_guard lock(state_->mutex);
  const Record* record = state_->from(addressOf(pointer));
  if (record == nullptr || addressOf(pointer) >= record->end())
    return std::nullopt;
  return Allocation(*record);
}

std::optional<Allocation> Memory::nearest(uint64_t address) const {
  const std::lock_guard lock(state_->mutex);
  const Allocation* best = nullptr;
  const auto consider = [&](const Allocation& candidate) {
    // The runtime's own memory explains only an address that is in it or just off it.
    const bool internal = candidate.kind == MemoryKind::Runtime || candidate.kind == MemoryKind::Image;
    if (internal && distance(candidate, address) > Arena::smallPage)
      return;
    if (best == nullptr || distance(candidate, address) <= distance(*best, address))
      best = &candidate;
  };
  // Of those that have had the same address, the latest wins.
  for (const Allocation& allocation : state_->freed)
    consider(allocation);
  for (const auto& [start, record] : state_->live)
    consider(record);
  return best != nullptr ? std::optional(*best) : std::nullopt;
}

std::vector<Allocation> Memory::allocations() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<Allocation> all;
  all.reserve(state_->live.size());
  for (const auto& [address, record] : state_->live)
    all.push_back(record);
  return all;
}

bool Memory::reserves(uint64_t address) const {
  const std::lock_guard lock(state_->mutex);
  return state_->small.holds(address) || state_->large.holds(address);
}

uint64_t Memory::used() const {
  const std::lock_guard lock(state_->mutex);
  return state_->used;
}

void Memory::copy(void* to, const void* from, uint64_t bytes) {
  if (Residence* residence = Residence::ifInUse())
    residence->copy(to, from, bytes);
  else if (bytes != 0)
    std::memmove(to, from, bytes);
}

void Memory::fill(void* to, uint32_t value, unsigned valueBytes, uint64_t bytes) {
  if (Residence* residence = Residence::ifInUse())
    return residence->fill(to, value, valueBytes, bytes);
  (valueBytes == 1 ? repeat<1> : valueBytes == 2 ? repeat<2> : repeat<4>)(static_cast<uint8_t*>(to), value, bytes);
}

Memory::Stay Memory::bringHome(const void* pointer) {
  Residence* residence = Residence::ifInUse();
  if (residence == nullptr)
    return {};
  Stay stay(residence->turn);
  residence->bringHome(addressOf(pointer));
  return stay;
}

Memory::Stay Memory::bringAllHome() {
  Stay stay = bringHome(nullptr);
  if (stay)
    Residence::get().bringAllHome();
  return stay;
}

void Memory::keepHome(const void* pointer) {
  if (const Stay stay = bringHome(pointer))
    Residence::get().keepHome(addressOf(pointer));
}

engine::Window Memory::writableSpan(uint64_t address) const {
  const std::lock_guard lock(state_->mutex);
  const Record* record = state_->from(address);
  if (record == nullptr || record->writable)
    return record == nullptr ? engine::Window{} : engine::Window{record->address, record->end()};
  engine::Window span;
  for (const engine::Window& part : record->writableParts)
    span = {span.end == 0 ? part.begin : std::min(span.begin, part.begin), std::max(span.end, part.end)};
  return span;
}

uint64_t Memory::allocationsMade() const {
  const std::lock_guard lock(state_->mutex);
  return state_->serial;
}

engine::Window Memory::findWindow(uint64_t address, bool write, bool exact) const {
  const std::lock_guard lock(state_->mutex);
  const Record* record = state_->from(address);
  if (record == nullptr)
    return {};
  const bool tight = write || (exact && record->kind != MemoryKind::Runtime);
  const engine::Window whole{record->address, tight ? record->end() : roundUp(record->end(), loadGranule)};
  if (!write || record->writable)
    return whole.holds(address, 1) ? whole : engine::Window{};
  for (const engine::Window& part : record->writableParts)
    if (part.holds(address, 1))
      return part;
  return {};
}

} // namespace drywave::device
