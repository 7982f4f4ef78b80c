#include "hip/api/call.h"
#include "hip/perform.h"
#include "hip/pool.h"
#include "hip/shared_memory.h"

#include <bit>

namespace drywave::hip {
namespace {

/// Both hipEventRecordExternal and hipEventWaitExternal.
constexpr unsigned external = 1;

/// The host cannot wait for what a capture has taken.
Event::Record recordOf(const Event& event) {
  Event::Record record = event.latest();
  if (const std::shared_ptr<Capture> capture = record.captured ? record.captured->capture() : nullptr) {
    capture->invalidate();
    throw Refusal{Status::CapturedEvent};
  }
  return record;
}

} // namespace

extern "C" {

Status hipEventCreateWithFlags(Event** event, unsigned flags) {
  return call([&](Runtime& runtime) {
    constexpr unsigned fences = 0xe000'0000, known = Event::blockingSync | Event::disableTiming | Event::interprocess;
    require(event != nullptr && (flags & ~(known | fences)) == 0 && std::popcount(flags & fences) <= 1);
    const bool isShared = (flags & Event::interprocess) != 0;
    require(!isShared || (flags & Event::disableTiming) != 0);
    *event = runtime.events.add(
        std::make_shared<Event>(runtime.gpu().ordinal, flags, isShared ? std::make_shared<SharedProgress>() : nullptr));
  });
}

Status hipEventCreate(Event** event) { return hipEventCreateWithFlags(event, 0); }

Status hipEventDestroy(Event* event) {
  return query([&](Runtime& runtime) {
    runtime.events.remove(event, event == nullptr ? Status::InvalidHandle : Status::ContextIsDestroyed);
  });
}

Status hipEventRecordWithFlags(Event* event, Stream* stream, unsigned flags) {
  return call([&](Runtime& runtime) {
    RecordEvent record{runtime.events.find(event), flags == external};
    require(flags <= external);
    runtime.submit(stream, std::move(record));
  });
}

Status hipEventRecord(Event* event, Stream* stream) { return hipEventRecordWithFlags(event, stream, 0); }

Status hipStreamWaitEvent(Stream* handle, Event* event, unsigned flags) {
  return call([&](Runtime& runtime) {
    WaitForEvent wait{runtime.events.find(event), flags == external};
    const std::shared_ptr<Stream> stream = runtime.streams.find(handle, Status::InvalidHandle);
    require(flags == 0 || (wait.external && stream->capture()));
    const Marker awaited = wait.event->latest().marker;
    if (runtime.submit(*stream, std::move(wait)).stream)
      runtime.part<Pools>().noteWait(*stream, awaited);
  });
}

Status hipEventQuery(Event* handle) {
  return poll([&](Runtime& runtime) {
    const std::shared_ptr<Event> event = runtime.events.find(handle);
    return recordOf(*event).marker.isReached() &&
           (!event->shared || event->shared->counts.reached >= event->shared->counts.recorded);
  });
}

Status hipEventSynchronize(Event* handle) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Event> event = runtime.events.find(handle);
    runtime.wait(recordOf(*event).marker);
    if (event->shared)
      pollUntil(runtime,
                [&, goal = event->shared->counts.recorded.load()] { return event->shared->counts.reached >= goal; });
  });
}

Status hipEventElapsedTime(float* milliseconds, Event* startHandle, Event* stopHandle) {
  return poll([&](Runtime& runtime) {
    require(milliseconds != nullptr);
    const std::shared_ptr<Event> start = runtime.events.find(startHandle), stop = runtime.events.find(stopHandle);
    const Event::Record first = start->latest(), last = stop->latest();
    require(start->keepsTime() && stop->keepsTime() && start->device == stop->device && first.time && last.time,
            Status::InvalidHandle);
    if (!first.marker.isReached() || !last.marker.isReached())
      return false;
    *milliseconds = std::chrono::duration<float, std::milli>(*last.time - *first.time).count();
    return true;
  });
}

} // extern "C"
} // namespace drywave::hip
