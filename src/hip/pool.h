// Memory that is allocated and freed in stream order.
//
// A real pool keeps what is freed and hands it out again. This one keeps only the figures, so that a program sees the
// statistics that it expects while a use after free still faults.
#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

class Pool : public Lender, public std::enable_shared_from_this<Pool> {
public:
  /// hipMemPoolAttr.
  enum class Attribute : int {
    FollowEvents = 1,
    Opportunistic,
    InternalDependencies,
    ReleaseThreshold,
    Reserved,
    MostReserved,
    Used,
    MostUsed,
  };

  /// A `limit` of zero is none.
  Pool(Runtime& runtime, Gpu& gpu, uint64_t limit = 0) : gpu(gpu), runtime_(runtime), limit_(limit) {}

  void* allocate(size_t size);
  void expectBack(const Buffer& buffer) override;
  void takeBack(const Buffer& buffer) override;
  void trimTo(uint64_t bytes);

  uint64_t get(Attribute attribute) const;
  void set(Attribute attribute, uint64_t value);

  /// For all that it has handed out, and all that it will.
  void setAccess(Gpu& guest, Access access);
  Access accessOf(const Gpu& guest) const;

  Gpu& gpu;

private:
  void* allocateWhenThereIsRoom(size_t size);
  uint64_t reserved() const { return used_ + returning_ + kept_; }
  void keepAtMost(uint64_t bytes);

  Runtime& runtime_;
  const uint64_t limit_;
  mutable ForkSafeMutex mutex_;
  std::map<const void*, bool> isReturning_; ///< For each allocation.
  std::map<Gpu*, Access> guests_;
  std::array<bool, 3> reusePolicies_{true, true, true};
  uint64_t used_ = 0, returning_ = 0, kept_ = 0, threshold_ = 0, mostUsed_ = 0, mostReserved_ = 0;
};

/// A part of the runtime.
class Pools {
public:
  explicit Pools(Runtime& runtime);

  std::shared_ptr<Pool> find(const Pool* handle) const { return all_.find(handle, Status::InvalidValue); }
  Pool* create(Gpu& gpu, uint64_t limit) { return all_.add(std::make_shared<Pool>(runtime_, gpu, limit)); }
  /// It lives on until all that it has handed out is freed.
  void destroy(const Pool* handle);

  Pool* defaultOf(const Gpu& gpu) const { return defaults_[gpu.ordinal]; }
  std::atomic<Pool*>& currentOf(const Gpu& gpu) { return current_[gpu.ordinal]; }

private:
  Runtime& runtime_;
  Handles<Pool> all_;
  std::array<Pool*, device::maxDevices> defaults_{};
  std::array<std::atomic<Pool*>, device::maxDevices> current_{};
};

} // namespace drywave::hip
