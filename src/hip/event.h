#pragma once

#include "support/fork.h"

#include <chrono>
#include <cstdint>
#include <memory>

namespace drywave::hip {

class CapturePoint;
class SharedProgress;
class Stream;

/// A place in a stream. One without a stream has always been reached.
struct Marker {
  std::shared_ptr<Stream> stream;
  uint64_t ticket = 0;

  bool isReached() const;
  void wait() const;
};

class Event {
public:
  static constexpr unsigned blockingSync = 1, disableTiming = 2, interprocess = 4;
  using Time = std::chrono::steady_clock::time_point;

  struct Record {
    Marker marker;
    std::shared_ptr<Time> time;             ///< Null if the event was never recorded. Set when the marker is reached.
    std::shared_ptr<CapturePoint> captured; ///< Instead of those, if a capture has taken the record.
  };

  Event(int device, unsigned flags, std::shared_ptr<SharedProgress> shared = nullptr)
      : device(device), flags(flags), shared(std::move(shared)) {}

  bool keepsTime() const { return (flags & disableTiming) == 0; }

  Record latest() const {
    const std::lock_guard lock(mutex_);
    return latest_;
  }

  void update(Record record) {
    const std::lock_guard lock(mutex_);
    std::swap(latest_, record);
  }

  const int device;
  const unsigned flags;
  const std::shared_ptr<SharedProgress> shared; ///< Null unless other processes may record it and wait for it.

private:
  mutable ForkSafeMutex mutex_;
  Record latest_;
};

} // namespace drywave::hip
