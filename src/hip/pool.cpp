#include "hip/pool.h"

namespace drywave::hip {

/// Frees that are still queued may hold the room, which a real pool would promise to this allocation.
void* Pool::allocateWhenThereIsRoom(size_t size) {
  const device::Memory& memory = gpu.device.memory();
  if (size > memory.capacity() - memory.used() && get(Attribute::Reserved) > get(Attribute::Used))
    runtime_.synchronize(gpu);
  return runtime_.allocations.allocate(gpu, size, {}, shared_from_this());
}

/// Only a block of the very size will do, so that its bounds stay exact. A tool must see every allocation begin and
/// end.
void* Pool::reuse(const Stream& stream, size_t size) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(queued_, [&](void* start) {
    const Loan& loan = loans_.at(start);
    return loan.size == size && loan.followers.contains(stream.id);
  });
  if (found == queued_.end() || gpu.device.observer() != nullptr)
    return nullptr;
  void* start = queued_.extract(found).value();
  Loan& loan = loans_.at(start);
  loan = {.size = size, .voidFrees = loan.voidFrees + 1};
  returning_ -= size;
  used_ += size;
  mostUsed_ = std::max(mostUsed_, used_);
  return start;
}

void* Pool::allocate(const Stream& stream, size_t size) {
  require(!traits.isImported);
  require(traits.limit == 0 || size <= traits.limit - std::min(traits.limit, get(Attribute::Used)),
          Status::OutOfMemory);
  if (void* start = reuse(stream, size))
    return start;
  void* start = allocateWhenThereIsRoom(size);

  const std::lock_guard lock(mutex_);
  loans_[start] = {size};
  for (const auto& [guest, access] : guests_)
    runtime_.allocations.setAccess(start, *guest, access);
  used_ += size;
  kept_ -= std::min(kept_, size);
  mostUsed_ = std::max(mostUsed_, used_);
  mostReserved_ = std::max(mostReserved_, reserved());
  return start;
}

void Pool::expectBack(const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  const auto found = loans_.find(buffer.pointer());
  require(found != loans_.end() && !std::exchange(found->second.isReturning, true));
  used_ -= buffer.size;
  returning_ += buffer.size;
}

void Pool::noteFree(const void* start, const Marker& place) {
  const std::lock_guard lock(mutex_);
  const auto found = loans_.find(start);
  if (found == loans_.end() || !found->second.isReturning) // Its turn has come already.
    return;
  found->second.free = place;
  found->second.followers = {place.stream->id};
  queued_.insert(found->first);
}

void Pool::noteWait(const Stream& stream, const Marker& awaited) {
  if (get(Attribute::FollowEvents) == 0)
    return;
  const std::lock_guard lock(mutex_);
  for (void* start : queued_)
    if (Loan& loan = loans_.at(start); loan.free.stream == awaited.stream && loan.free.ticket <= awaited.ticket)
      loan.followers.insert(stream.id);
}

void Pool::takeBack(const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  const auto found = loans_.find(buffer.pointer());
  if (found == loans_.end())
    return;
  if (found->second.voidFrees != 0) {
    --found->second.voidFrees;
    return;
  }
  (found->second.isReturning ? returning_ : used_) -= buffer.size;
  queued_.erase(found->first);
  loans_.erase(found);
  kept_ += buffer.size;
  keepAtMost(threshold_);
  runtime_.allocations.free(buffer.pointer());
}

void Pool::keepAtMost(uint64_t bytes) { kept_ -= std::min(kept_, reserved() - std::min(reserved(), bytes)); }

void Pool::trimTo(uint64_t bytes) {
  const std::lock_guard lock(mutex_);
  keepAtMost(bytes);
}

uint64_t Pool::get(Attribute attribute) const {
  const std::lock_guard lock(mutex_);
  const auto values = std::to_array<uint64_t>({reusePolicies_[0], reusePolicies_[1], reusePolicies_[2], threshold_,
                                               reserved(), mostReserved_, used_, mostUsed_});
  const unsigned index = static_cast<unsigned>(attribute) - 1;
  require(index < values.size());
  return values[index];
}

void Pool::set(Attribute attribute, uint64_t value) {
  const std::lock_guard lock(mutex_);
  if (const unsigned index = static_cast<unsigned>(attribute) - 1; index < reusePolicies_.size()) {
    reusePolicies_[index] = value != 0;
  } else if (attribute == Attribute::ReleaseThreshold) {
    threshold_ = value;
  } else {
    // A high-water mark can only be reset.
    require(value == 0 && (attribute == Attribute::MostReserved || attribute == Attribute::MostUsed));
    (attribute == Attribute::MostUsed ? mostUsed_ : mostReserved_) = 0;
  }
}

void Pool::setAccess(Gpu& guest, Access access) {
  if (&guest == &gpu) {
    require(access != Access::None, Status::InvalidDevice);
    return;
  }
  const std::lock_guard lock(mutex_);
  guests_[&guest] = access;
  for (const auto& [start, loan] : loans_)
    runtime_.allocations.setAccess(start, guest, access);
}

Access Pool::accessOf(const Gpu& guest) const {
  const std::lock_guard lock(mutex_);
  const auto found = guests_.find(const_cast<Gpu*>(&guest));
  return &guest == &gpu ? Access::ReadWrite : found != guests_.end() ? found->second : Access::None;
}

Pools::Pools(Runtime& runtime) : runtime_(runtime) {
  for (Gpu& gpu : runtime.gpus)
    currentOf(gpu) = defaults_[gpu.ordinal] = create(gpu);
}

void Pools::noteWait(const Stream& stream, const Marker& awaited) {
  for (const std::shared_ptr<Pool>& pool : all_.all())
    pool->noteWait(stream, awaited);
}

void Pools::destroy(const Pool* handle) {
  const std::shared_ptr<Pool> pool = find(handle);
  require(pool.get() != defaultOf(pool->gpu));
  Pool* expected = pool.get();
  currentOf(pool->gpu).compare_exchange_strong(expected, defaultOf(pool->gpu));
  all_.remove(handle, Status::InvalidValue);
}

} // namespace drywave::hip
