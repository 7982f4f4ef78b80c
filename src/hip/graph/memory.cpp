#include "hip/graph/memory.h"

#include "hip/free_buffer.h"

namespace drywave::hip {

class GraphMemory::Returns : public Lender {
public:
  explicit Returns(GraphMemory& owner) : owner_(owner) {}
  void takeBack(const Buffer& buffer) override { owner_.change(buffer, &State::inUse, false); }

private:
  GraphMemory& owner_;
};

GraphMemory::Reservation::~Reservation() { owner_.change(buffer_, &State::reserved, false); }
void GraphMemory::Reservation::use() const { owner_.change(buffer_, &State::inUse, true); }

GraphMemory::GraphMemory(Runtime& runtime)
    : allocations_(runtime.allocations), lender_(std::make_shared<Returns>(*this)) {}

std::shared_ptr<GraphMemory::Reservation> GraphMemory::reserve(Gpu& gpu, size_t size) {
  require(size != 0);
  const Buffer buffer = *allocations_.find(allocations_.allocate(gpu, size, {}, lender_));
  const std::lock_guard lock(mutex_);
  states_[buffer.serial] = {};
  return std::make_shared<Reservation>(*this, buffer);
}

bool GraphMemory::has(const void* address) const {
  const std::optional<Buffer> buffer = allocations_.find(address);
  return buffer && buffer->lender == lender_ && buffer->pointer() == address;
}

void GraphMemory::change(const Buffer& buffer, bool State::* which, bool value) {
  {
    const std::lock_guard lock(mutex_);
    State& state = states_[buffer.serial];
    Usage& usage = usage_[buffer.device];
    usage.used -= state.inUse ? buffer.size : 0;
    state.*which = value;
    usage.used += state.inUse ? buffer.size : 0;
    usage.reserved = std::max(usage.reserved, usage.used);
    if (value) {
      usage.mostUsed = std::max(usage.mostUsed, usage.used);
      usage.mostReserved = std::max(usage.mostReserved, usage.reserved);
    }
    if (state.reserved || state.inUse)
      return;
    states_.erase(buffer.serial);
  }
  freeIfStillThere(allocations_, buffer);
}

GraphMemory::Usage GraphMemory::usage(const Gpu& gpu) {
  const std::lock_guard lock(mutex_);
  return usage_[gpu.ordinal];
}

void GraphMemory::resetMost(const Gpu& gpu, uint64_t Usage::* most) {
  const std::lock_guard lock(mutex_);
  usage_[gpu.ordinal].*most = 0;
}

void GraphMemory::trim(const Gpu& gpu) {
  const std::lock_guard lock(mutex_);
  Usage& usage = usage_[gpu.ordinal];
  usage.reserved = usage.used;
}

} // namespace drywave::hip
