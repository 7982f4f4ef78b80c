#include "sycl/queue.h"

#include <algorithm>

namespace drywave::sycl {
namespace {

/// AMD's runtime has as many hardware queues for a device.
constexpr size_t outOfOrderStreams = 4;

int priorityFor(QueueFlag flags) {
  int least = 0, greatest = 0;
  hip::deviceGetStreamPriorityRange(&least, &greatest);
  return hasAny(flags, QueueFlag::PriorityHigh) ? greatest : hasAny(flags, QueueFlag::PriorityLow) ? least : 0;
}

EventStatus statusOf(const Event& event) {
  if (hip::eventQuery.isReady(event.end->event()))
    return EventStatus::Complete;
  return event.start && hip::eventQuery.isReady(event.start->event()) ? EventStatus::Running : EventStatus::Submitted;
}

uint64_t timeOf(const Event& event, ProfilingInfo what) {
  require(event.epoch != nullptr, Result::ProfilingInfoNotAvailable);
  switch (what) {
  case ProfilingInfo::Queued:
  case ProfilingInfo::Submit:
    return event.submitTime;
  case ProfilingInfo::Start:
    return std::max(event.submitTime, event.epoch->timeOf(event.start ? *event.start : *event.end));
  case ProfilingInfo::End:
  case ProfilingInfo::Complete:
    return std::max(event.submitTime, event.epoch->timeOf(*event.end));
  }
  unknownQuery();
}

void addEventCalls(Calls& calls) {
  calls.addCounting<Event>("urEvent");
  calls.add("urEventWait", [](uint32_t count, Event* const& first) {
    for (const Event* event : std::span(&first, count)) {
      require(event != nullptr, Result::InvalidNullHandle);
      hip::eventSynchronize(event->end->event());
    }
  });
  calls.add("urEventGetNativeHandle", [](Event& event, hip::Event& native) { native = event.end->event(); });
  calls.addQuery("urEventGetProfilingInfo",
                 [](Event& event, ProfilingInfo what) -> Answer { return timeOf(event, what); });
  calls.addQuery("urEventGetInfo", [](Event& event, EventInfo what) -> Answer {
    switch (what) {
    case EventInfo::CommandQueue:
      return event.queue.get();
    case EventInfo::Context:
      return event.queue->context.get();
    case EventInfo::CommandType:
      return event.command;
    case EventInfo::CommandExecutionStatus:
      return statusOf(event);
    case EventInfo::ReferenceCount:
      return event.references.load();
    }
    unknownQuery();
  });
}

void putBarrier(Submission& submission) {
  submission.waitForEarlierIfUnlisted();
  submission.holdBackLater();
}

void addOrderingCommands(Calls& calls) {
  addCommand<Command::EventsWait>(calls, "urEnqueueEventsWait",
                                  [](Submission& submission) { submission.waitForEarlierIfUnlisted(); });
  addCommand<Command::EventsWaitWithBarrier>(calls, "urEnqueueEventsWaitWithBarrier",
                                             [](Submission& submission) { putBarrier(submission); });
  // Its properties only hint at how to save power.
  addCommand<Command::EventsWaitWithBarrier>(calls, "urEnqueueEventsWaitWithBarrierExt",
                                             [](Submission& submission, const void*) { putBarrier(submission); });
  addCommand<Command::TimestampRecordingExp>(calls, "urEnqueueTimestampRecordingExp",
                                             [](Submission& submission, bool isBlocking) {
                                               submission.waitForEarlierIfUnlisted();
                                               submission.blockIf(isBlocking);
                                             });
}

} // namespace

Queue::Queue(Context& context, Device& device, QueueFlag flags) : context(context), device(device), flags(flags) {
  context.requireMember(device);
  require(!hasAny(flags, QueueFlag::OnDevice), Result::InvalidQueueProperties);
  const hip::CurrentDevice current(device.ordinal);
  const bool followsNullStream = hasAny(flags, allOf(QueueFlag::UseDefaultStream, QueueFlag::SyncWithDefaultStream));
  streams.resize(hasAny(flags, QueueFlag::OutOfOrderExecModeEnable) ? outOfOrderStreams : 1);
  for (auto& owner : streams) {
    hip::Stream stream = nullptr;
    hip::streamCreateWithPriority(&stream, followsNullStream ? 0 : hip::streamNonBlocking, priorityFor(flags));
    owner.reset(stream);
  }
}

void Queue::finish() const {
  for (const auto& stream : streams)
    hip::streamSynchronize(stream.get());
}

void Queue::Destroy::operator()(hip::Stream stream) const {
  hip::streamSynchronize.attempt(stream);
  hip::streamDestroy.attempt(stream);
}

Submission::Submission(Queue& queue, Command command, uint32_t waitCount, Event* const* waits, Event** result)
    : queue_(queue), current_(queue.device.ordinal), stream_(queue.nextStream()), hasWaitList_(waitCount != 0),
      result_(result) {
  require(waitCount == 0 || waits != nullptr, Result::InvalidEventWaitList);
  for (const Event* event : std::span(waits, waitCount)) {
    require(event != nullptr, Result::InvalidEventWaitList);
    hip::streamWaitEvent(stream_, event->end->event(), 0);
  }
  if (result == nullptr)
    return;
  event_ = std::make_unique<Event>(queue, command);
  const bool isTimestamp = command == Command::TimestampRecordingExp;
  if (isTimestamp || hasAny(queue.flags, QueueFlag::ProfilingEnable)) {
    event_->epoch = queue.device.recentEpoch();
    event_->submitTime = hostTime();
    if (!isTimestamp)
      event_->start.emplace(stream_, true);
  }
}

void Submission::waitForEarlierIfUnlisted() const {
  for (const auto& other : queue_.streams)
    if (!hasWaitList_ && other.get() != stream_)
      hip::streamWaitEvent(stream_, hip::Marker(other.get()).event(), 0);
}

void Submission::holdBackLater() const {
  for (const auto& other : queue_.streams)
    if (other.get() != stream_)
      hip::streamWaitEvent(other.get(), hip::Marker(stream_).event(), 0);
}

void Submission::finish() {
  if (event_)
    event_->end.emplace(stream_, event_->epoch != nullptr);
  if (isBlocking_)
    synchronize();
  if (event_)
    *result_ = event_.release();
}

void addQueueCalls(Calls& calls) {
  addEventCalls(calls);
  addOrderingCommands(calls);
  calls.add("urQueueCreate", [](Context& context, Device& device, const QueueProperties* properties, Queue*& queue) {
    queue = new Queue(context, device, properties != nullptr ? properties->flags : QueueFlag{});
  });
  calls.addCounting<Queue>("urQueue");
  calls.add("urQueueFlush", [](Queue&) {}); // Nothing is held back.
  calls.add("urQueueFinish", [](Queue& queue) { queue.finish(); });
  calls.add("urQueueGetNativeHandle",
            [](Queue& queue, void*, hip::Stream& native) { native = queue.streams.front().get(); });
  calls.addQuery("urQueueGetInfo", [](Queue& queue, QueueInfo what) -> Answer {
    switch (what) {
    case QueueInfo::Context:
      return queue.context.get();
    case QueueInfo::Device:
      return &queue.device;
    case QueueInfo::Flags:
      return queue.flags;
    case QueueInfo::ReferenceCount:
      return queue.references.load();
    case QueueInfo::Empty:
      return std::ranges::all_of(queue.streams, [](auto& stream) { return hip::streamQuery.isReady(stream.get()); });
    }
    unknownQuery();
  });
}

} // namespace drywave::sycl
