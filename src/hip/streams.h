// Streams order a program's work, and events mark places in it.
//
// Each stream is a queue of the device. The null stream is special: what is put there waits for all earlier work on
// blocking streams, and later work on those waits for it. A task only ever waits for tasks that were submitted before
// it, so there are no cycles.
#pragma once

#include "device/device.h"
#include "device/queue.h"
#include "hip/handles.h"

#include <atomic>
#include <chrono>

namespace drywave::hip {

struct Stream {
  static constexpr unsigned nonBlocking = 1;

  Stream(device::Queue::FailureHandler onFailure, unsigned flags, int priority)
      : queue(std::move(onFailure)), flags(flags), priority(priority) {}

  bool isBlocking() const { return (flags & nonBlocking) == 0; }

  device::Queue queue;
  unsigned flags;
  int priority;
};

/// A place in a stream. One without a stream has always been reached.
struct Marker {
  std::shared_ptr<Stream> stream;
  device::Queue::Ticket ticket = 0;

  bool isReached() const { return !stream || stream->queue.isDone(ticket); }
  void wait() const {
    if (stream)
      stream->queue.wait(ticket);
  }
};

class Event {
public:
  static constexpr unsigned blockingSync = 1, disableTiming = 2, interprocess = 4;
  using Time = std::chrono::steady_clock::time_point;

  struct Record {
    Marker marker;
    std::shared_ptr<Time> time; ///< Null if the event was never recorded. Set when the marker is reached.
  };

  explicit Event(unsigned flags) : flags_(flags) {}

  bool keepsTime() const { return (flags_ & disableTiming) == 0; }
  Record latest() const;
  void update(Record record);

private:
  unsigned flags_;
  mutable ForkSafeMutex mutex_;
  Record latest_;
};

class Streams {
public:
  Streams();

  Stream* create(unsigned flags, int priority);
  void destroy(const Stream* handle);
  /// Knows null, hipStreamLegacy and hipStreamPerThread too.
  std::shared_ptr<Stream> find(const Stream* handle);

  /// Queues work that is dropped once the device has failed.
  Marker submit(const Stream* handle, device::Queue::Task task);
  /// Queues work that runs come what may.
  Marker submitAlways(const Stream* handle, device::Queue::Task task);
  void record(Event& event, const Stream* handle);

  /// Everything that a new task on the stream would have to wait for.
  std::vector<Marker> unfinished(const Stream* handle);
  /// Waits for every stream, unless this thread is inside one's task, which would then wait for itself.
  void synchronize();

  /// The first failure of any task. It lasts until the device is reset.
  Status failure() const { return failure_; }
  void clearFailure() { failure_ = Status::Success; }
  /// Drops all work that has not begun, and cancels the kernels that have without calling that a failure.
  void abandon(device::Device& device);

  /// Until it is told otherwise, this thread means its own default stream by the null stream.
  static void usePerThreadDefault(bool use);

private:
  std::shared_ptr<Stream> make(unsigned flags, int priority);
  std::shared_ptr<Stream> perThreadDefault();
  std::vector<Marker> implicitDependencies(const Stream& stream) const;
  void fail(const std::exception_ptr& failure);

  std::atomic<Status> failure_ = Status::Success;
  std::atomic<bool> abandoned_ = false;
  std::shared_ptr<Stream> null_;
  Handles<Stream> created_;
};

} // namespace drywave::hip
