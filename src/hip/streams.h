// Streams order a program's work.
//
// Each stream is a queue of one device. That device's null stream is special: what is put there waits for all earlier
// work on the device's blocking streams, and later work on those waits for it. A task only ever waits for tasks that
// were submitted before it, so there are no cycles.
#pragma once

#include "device/queue.h"
#include "hip/capture.h"
#include "hip/gpu.h"
#include "hip/handles.h"

namespace drywave::hip {

struct StreamTraits {
  static constexpr unsigned nonBlocking = 1;

  unsigned flags = 0;
  int priority = 0;
  std::vector<uint32_t> unitMask; ///< A bit for each compute unit that it may use. Empty for all.
  bool isDefault = false;         ///< A null or per-thread stream, which the program did not create.
};

class Stream : public std::enable_shared_from_this<Stream> {
public:
  Stream(Gpu& gpu, StreamTraits traits, device::Queue::FailureHandler onFailure);

  bool isBlocking() const { return (traits.flags & StreamTraits::nonBlocking) == 0; }

  /// Null unless it is being captured.
  std::shared_ptr<Capture> capture() const;
  void setCapture(std::shared_ptr<Capture> capture);

  Gpu& gpu;
  const StreamTraits traits;
  const uint64_t id;
  std::atomic<int> synchronizationPolicy = 1;
  device::Queue queue;

private:
  mutable ForkSafeMutex mutex_;
  std::shared_ptr<Capture> capture_;
};

class Streams {
public:
  explicit Streams(Gpus& gpus);

  Stream* create(Gpu& gpu, StreamTraits traits = {});
  /// Waits for its work first.
  void destroy(const Stream* handle);
  /// All that the program has created on the device.
  void destroyAll(const Gpu& gpu);

  /// Knows null, hipStreamLegacy and hipStreamPerThread too, which mean those of the current device.
  std::shared_ptr<Stream> find(const Stream* handle, Status otherwise = Status::ContextIsDestroyed);
  Stream& nullOf(const Gpu& gpu) const { return *null_[gpu.ordinal]; }
  bool isNull(const Stream& stream) const { return &stream == &nullOf(stream.gpu); }

  /// Queues a task past any capture. Programs' operations go through Runtime::submit.
  Marker enqueue(Stream& stream, device::Queue::Task task);
  /// Everything that a new task on the stream would have to wait for.
  std::vector<Marker> unfinished(Stream& stream) const;
  void synchronize(Stream& stream) const;
  /// Waits for the streams of one device or of all, unless this thread is inside a task, which would wait for itself.
  void synchronize(const Gpu* gpu = nullptr);

  /// Refuses a call that is not safe during capture, such as hipMalloc, and invalidates the captures that forbid it.
  void checkUnsafeCall() const;
  /// The same for waiting for a whole device.
  void checkDeviceWait(const Gpu& gpu) const;
  /// The same for using a null stream, if that would have to wait for a stream that is being captured.
  void checkImplicitCapture(const Stream& stream) const;

  /// The first failure of any task. It lasts until a device is reset.
  Status failure() const { return failure_; }
  void clearFailure() { failure_ = Status::Success; }
  /// Whether queued work is being dropped.
  bool isStopping() const { return failure() != Status::Success || abandoned_; }
  /// Drops all work that has not begun, and cancels the kernels that have without calling that a failure.
  void abandon();

  /// Until it is told otherwise, this thread means its own default stream by the null stream.
  static void usePerThreadDefault(bool use);

private:
  std::shared_ptr<Stream> make(Gpu& gpu, StreamTraits traits);
  std::shared_ptr<Stream> perThreadDefault();
  std::vector<std::shared_ptr<Stream>> all() const;
  std::vector<Marker> implicitDependencies(const Stream& stream) const;
  void refuseIfCapturing(Status status, const std::function<bool(const Stream&, const Capture&)>& matters) const;
  void fail(const std::exception_ptr& failure);

  Gpus& gpus_;
  std::atomic<Status> failure_ = Status::Success;
  std::atomic<bool> abandoned_ = false;
  std::vector<std::shared_ptr<Stream>> null_;
  Handles<Stream> created_;
};

} // namespace drywave::hip
