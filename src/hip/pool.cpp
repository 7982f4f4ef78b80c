#include "hip/pool.h"

namespace drywave::hip {

/// Frees that are still queued may hold the room, which a real pool would promise to this allocation.
void* Pool::allocateWhenThereIsRoom(size_t size) {
  const device::Memory& memory = gpu.device.memory();
  if (size > memory.capacity() - memory.used() && get(Attribute::Reserved) > get(Attribute::Used))
    runtime_.synchronize(gpu);
  return runtime_.allocations.allocate(gpu, size, {}, shared_from_this());
}

void* Pool::allocate(size_t size) {
  require(limit_ == 0 || size <= limit_ - std::min(limit_, get(Attribute::Used)), Status::OutOfMemory);
  void* start = allocateWhenThereIsRoom(size);

  const std::lock_guard lock(mutex_);
  isReturning_[start] = false;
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
  const auto found = isReturning_.find(buffer.pointer());
  require(found != isReturning_.end() && !std::exchange(found->second, true));
  used_ -= buffer.size;
  returning_ += buffer.size;
}

void Pool::takeBack(const Buffer& buffer) {
  const std::lock_guard lock(mutex_);
  const auto node = isReturning_.extract(buffer.pointer());
  if (node.empty())
    return;
  (node.mapped() ? returning_ : used_) -= buffer.size;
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
  for (const auto& [start, returning] : isReturning_)
    runtime_.allocations.setAccess(start, guest, access);
}

Access Pool::accessOf(const Gpu& guest) const {
  const std::lock_guard lock(mutex_);
  const auto found = guests_.find(const_cast<Gpu*>(&guest));
  return &guest == &gpu ? Access::ReadWrite : found != guests_.end() ? found->second : Access::None;
}

Pools::Pools(Runtime& runtime) : runtime_(runtime) {
  for (Gpu& gpu : runtime.gpus)
    currentOf(gpu) = defaults_[gpu.ordinal] = create(gpu, 0);
}

void Pools::destroy(const Pool* handle) {
  const std::shared_ptr<Pool> pool = find(handle);
  require(pool.get() != defaultOf(pool->gpu));
  Pool* expected = pool.get();
  currentOf(pool->gpu).compare_exchange_strong(expected, defaultOf(pool->gpu));
  all_.remove(handle, Status::InvalidValue);
}

} // namespace drywave::hip
