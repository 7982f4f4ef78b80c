#include "device/memory.h"

#include "device/arena.h"
#include "device/host_machine.h"
#include "support/bits.h"
#include "support/fork.h"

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
Memory::~Memory() = default;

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
  const std::lock_guard lock(state_->mutex);
  Record* record = state_->from(addressOf(pointer));
  if (record == nullptr || record->pointer() != pointer || record->arena == nullptr)
    return false;
  ++generation_;
  state_->used -= countsAgainstCapacity(record->kind) ? record->size : 0;
  record->arena->give(record->address);
  state_->remove(*record);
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
  const std::lock_guard lock(state_->mutex);
  Record* record = state_->from(addressOf(pointer));
  if (record == nullptr || record->pointer() != pointer || record->arena != nullptr)
    return false;
  ++generation_;
  state_->remove(*record);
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
