#include "hip/api/call.h"

#include <algorithm>

namespace drywave::hip {
namespace {

/// Priorities are kept and reported. Every stream has a thread of its own, so they decide nothing.
constexpr int highestPriority = -1, lowestPriority = 1;

/// Programs poll for this, so it is not thrown.
template <typename IsDone>
Status poll(IsDone isDone) {
  bool done = false;
  const Status status = call([&](Runtime& runtime) {
    done = isDone(runtime);
    runtime.checkHealth();
  });
  return status == Status::Success && !done ? Status::NotReady : status;
}

} // namespace

extern "C" {

Status hipStreamCreateWithPriority(Stream** stream, unsigned flags, int priority) {
  return call([&](Runtime& runtime) {
    require(stream != nullptr && flags <= Stream::nonBlocking);
    *stream = runtime.streams.create(flags, std::clamp(priority, highestPriority, lowestPriority));
  });
}

Status hipStreamCreateWithFlags(Stream** stream, unsigned flags) {
  return hipStreamCreateWithPriority(stream, flags, 0);
}
Status hipStreamCreate(Stream** stream) { return hipStreamCreateWithFlags(stream, 0); }

Status hipStreamDestroy(Stream* stream) {
  return query([&](Runtime& runtime) { runtime.streams.destroy(stream); });
}

Status hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return query([&](Runtime&) {
    if (lowest != nullptr)
      *lowest = lowestPriority;
    if (highest != nullptr)
      *highest = highestPriority;
  });
}

Status hipStreamGetFlags(Stream* stream, unsigned* flags) {
  return query([&](Runtime& runtime) { required(flags) = runtime.streams.find(stream)->flags; });
}

Status hipStreamGetPriority(Stream* stream, int* priority) {
  return query([&](Runtime& runtime) { required(priority) = runtime.streams.find(stream)->priority; });
}

Status hipStreamGetDevice(Stream* stream, int* ordinal) {
  return query([&](Runtime& runtime) {
    runtime.streams.find(stream);
    required(ordinal) = 0;
  });
}

int hipGetStreamDeviceId(Stream* stream) {
  int ordinal = -1;
  hipStreamGetDevice(stream, &ordinal);
  return ordinal;
}

/// Libraries ask before each launch. No capture can have begun.
Status hipStreamIsCapturing(Stream* stream, int* captureStatus) {
  return query([&](Runtime& runtime) {
    runtime.streams.find(stream);
    required(captureStatus) = 0;
  });
}

Status hipStreamQuery(Stream* stream) {
  return poll([&](Runtime& runtime) { return runtime.streams.unfinished(stream).empty(); });
}

Status hipStreamSynchronize(Stream* stream) {
  return call([&](Runtime& runtime) {
    for (const Marker& marker : runtime.streams.unfinished(stream))
      marker.wait();
    runtime.checkHealth();
  });
}

Status hipStreamWaitEvent(Stream* stream, Event* event, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    runtime.streams.submitAlways(stream, [marker = runtime.events.find(event)->latest().marker] { marker.wait(); });
  });
}

Status hipStreamAddCallback(Stream* stream, void (*callback)(Stream*, Status, void*), void* data, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(callback != nullptr && flags == 0);
    runtime.streams.submitAlways(stream, [=, &runtime] { callback(stream, runtime.streams.failure(), data); });
  });
}

Status hipLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return call([&](Runtime& runtime) {
    require(function != nullptr);
    runtime.streams.submit(stream, [=] { function(data); });
  });
}

Status hipEventCreateWithFlags(Event** event, unsigned flags) {
  return call([&](Runtime& runtime) {
    constexpr unsigned fences = 0xe000'0000;
    require(event != nullptr &&
            (flags & ~(Event::blockingSync | Event::disableTiming | Event::interprocess | fences)) == 0);
    require((flags & Event::interprocess) == 0 || (flags & Event::disableTiming) != 0);
    *event = runtime.events.add(std::make_shared<Event>(flags));
  });
}

Status hipEventCreate(Event** event) { return hipEventCreateWithFlags(event, 0); }

Status hipEventDestroy(Event* event) {
  return query([&](Runtime& runtime) { runtime.events.remove(event); });
}

Status hipEventRecord(Event* event, Stream* stream) {
  return call([&](Runtime& runtime) { runtime.streams.record(*runtime.events.find(event), stream); });
}

Status hipEventQuery(Event* event) {
  return poll([&](Runtime& runtime) { return runtime.events.find(event)->latest().marker.isReached(); });
}

Status hipEventSynchronize(Event* event) {
  return call([&](Runtime& runtime) { runtime.wait(runtime.events.find(event)->latest().marker); });
}

Status hipEventElapsedTime(float* milliseconds, Event* start, Event* stop) {
  return poll([&](Runtime& runtime) {
    require(milliseconds != nullptr);
    const auto recordOf = [&](Event* handle) {
      const std::shared_ptr<Event> event = runtime.events.find(handle);
      Event::Record record = event->latest();
      require(event->keepsTime() && record.time, Status::InvalidHandle);
      return record;
    };
    const Event::Record first = recordOf(start), last = recordOf(stop);
    if (!first.marker.isReached() || !last.marker.isReached())
      return false;
    *milliseconds = std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
    return true;
  });
}

} // extern "C"
} // namespace drywave::hip
