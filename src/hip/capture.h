// What streams and events need to know of stream capture.
#pragma once

#include "hip/operation.h"

namespace drywave::hip {

/// Takes the place of the queues of all streams that have joined it. Any member may throw a Refusal.
class Capture {
public:
  virtual ~Capture() = default;

  /// Takes all that is submitted to `stream`, but for a wait for one of a capture's own events: see CapturePoint.
  virtual void add(Stream& stream, Operation operation) = 0;
  /// Stands in for an allocation in stream order.
  virtual void* allocate(Stream& stream, Gpu& gpu, size_t size) = 0;
  /// The program is destroying the stream.
  virtual void leave(Stream& stream) = 0;

  /// Whether this capture's mode and the calling thread's forbid calls such as hipMalloc.
  virtual bool forbidsUnsafeCalls() const = 0;
  /// The program has done what capture forbids.
  virtual void invalidate() = 0;
};

/// What an event stands for when it was last recorded in a capturing stream.
class CapturePoint {
public:
  virtual ~CapturePoint() = default;

  /// Null once the capture has ended.
  virtual std::shared_ptr<Capture> capture() const = 0;
  /// `stream`, which may not be capturing yet, waits for the event.
  virtual void join(Stream& stream) = 0;
};

} // namespace drywave::hip
