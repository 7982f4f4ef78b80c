// Memory that is allocated and freed in stream order.
//
// A real pool keeps all that is freed and hands it out again. This one does so only while the free is still queued,
// which keeps a loop of allocations from outrunning the device's memory. After that it keeps only the figures, so that
// a program sees the statistics that it expects while a use after free still faults.
#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

struct PoolTraits {
  uint64_t limit = 0;      ///< Zero is none.
  int handleTypes = 0;     ///< Through which other processes may import it.
  bool isImported = false; ///< It stands for another process's pool, and allocates nothing.
};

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

  Pool(Runtime& runtime, Gpu& gpu, PoolTraits traits) : gpu(gpu), traits(traits), runtime_(runtime) {}

  /// For the work that `stream` is given from now on.
  void* allocate(const Stream& stream, size_t size);
  void expectBack(const Buffer& buffer) override;
  /// Where the free of what is expected back has been queued.
  void noteFree(const void* start, const Marker& place);
  /// From now on, the stream's work comes after the frees up to `awaited`.
  void noteWait(const Stream& stream, const Marker& awaited);
  void takeBack(const Buffer& buffer) override;
  void trimTo(uint64_t bytes);

  uint64_t get(Attribute attribute) const;
  void set(Attribute attribute, uint64_t value);

  /// For all that it has handed out, and all that it will.
  void setAccess(Gpu& guest, Access access);
  Access accessOf(const Gpu& guest) const;

  Gpu& gpu;
  const PoolTraits traits;

private:
  struct Loan {
    size_t size = 0;
    bool isReturning = false;
    Marker free;
    std::set<uint64_t> followers; ///< The ids of the streams whose new work comes after that free.
    unsigned voidFrees = 0;       ///< Those that were still queued when it was handed out again.
  };

  void* reuse(const Stream& stream, size_t size);
  void* allocateWhenThereIsRoom(size_t size);
  uint64_t reserved() const { return used_ + returning_ + kept_; }
  void keepAtMost(uint64_t bytes);

  Runtime& runtime_;
  mutable ForkSafeMutex mutex_;
  std::map<void*, Loan, std::less<>> loans_;
  std::set<void*, std::less<>> queued_; ///< The loans whose free is queued.
  std::map<Gpu*, Access> guests_;
  std::array<bool, 3> reusePolicies_{true, true, true};
  uint64_t used_ = 0, returning_ = 0, kept_ = 0, threshold_ = 0, mostUsed_ = 0, mostReserved_ = 0;
};

/// A part of the runtime.
class Pools {
public:
  explicit Pools(Runtime& runtime);

  std::shared_ptr<Pool> find(const Pool* handle) const { return all_.find(handle, Status::InvalidValue); }
  Pool* create(Gpu& gpu, PoolTraits traits = {}) { return all_.add(std::make_shared<Pool>(runtime_, gpu, traits)); }
  /// It lives on until all that it has handed out is freed.
  void destroy(const Pool* handle);

  void noteWait(const Stream& stream, const Marker& awaited);

  Pool* defaultOf(const Gpu& gpu) const { return defaults_[gpu.ordinal]; }
  std::atomic<Pool*>& currentOf(const Gpu& gpu) { return current_[gpu.ordinal]; }

private:
  Runtime& runtime_;
  Handles<Pool> all_;
  std::array<Pool*, device::maxDevices> defaults_{};
  std::array<std::atomic<Pool*>, device::maxDevices> current_{};
};

} // namespace drywave::hip
