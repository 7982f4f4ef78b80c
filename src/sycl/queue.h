// Queues, the commands that are put in them, and the events that stand for those.
#pragma once

#include "sycl/context.h"

#include <optional>

namespace drywave::sycl {

/// An in-order queue is one stream. An out-of-order queue deals its commands out over several, so that nothing but
/// their wait lists and barriers orders them.
class Queue : public Handle {
public:
  Queue(Context& context, Device& device, QueueFlag flags);

  void finish() const;

  hip::Stream nextStream() { return streams[turn_++ % streams.size()].get(); }

  struct Destroy {
    void operator()(hip::Stream stream) const;
  };

  const Retained<Context> context;
  Device& device;
  const QueueFlag flags;
  std::vector<std::unique_ptr<hip::OpaqueStream, Destroy>> streams;

private:
  std::atomic<size_t> turn_ = 0;
};

struct Event : Handle {
  Event(Queue& queue, Command command) : queue(queue), command(command) {}

  const Retained<Queue> queue;
  const Command command;
  std::optional<hip::Marker> end;

  // Only if it is timed:
  std::shared_ptr<const Epoch> epoch;
  uint64_t submitTime = 0;
  std::optional<hip::Marker> start;
};

/// One command on its way into a queue. While it lasts, the queue's device is the current one.
class Submission {
public:
  /// The stream waits for the events. `result` is null if the caller wants none for this command.
  Submission(Queue& queue, Command command, uint32_t waitCount, Event* const* waits, Event** result);

  Queue& queue() const { return queue_; }
  Device& device() const { return queue_.device; }
  hip::Stream stream() const { return stream_; }

  /// Where there is no wait list, a command that does nothing else waits for all earlier ones.
  void waitForEarlierIfUnlisted() const;
  void holdBackLater() const;
  /// Returns when what has been submitted so far is done.
  void synchronize() const { hip::streamSynchronize(stream_); }
  void blockIf(bool isBlocking) { isBlocking_ = isBlocking; }

  /// Call it once the work is in the stream.
  void finish();

private:
  Queue& queue_;
  hip::CurrentDevice current_;
  hip::Stream stream_;
  bool hasWaitList_, isBlocking_ = false;
  std::unique_ptr<Event> event_;
  Event** result_;
};

template <Command Kind, typename Body, typename... Parameters>
void bindCommand(Calls& calls, const char* name, void (Body::* /*signature*/)(Submission&, Parameters...) const) {
  calls.add(name, [](Queue& queue, Parameters... arguments, uint32_t waitCount, Event* const* waits, Event** result) {
    Submission submission(queue, Kind, waitCount, waits, result);
    Body{}(submission, arguments...);
    submission.finish();
  });
}

/// The lambda takes a `Submission` in place of the queue, and lacks the wait list and the event that come last.
template <Command Kind, typename Body>
void addCommand(Calls& calls, const char* name, Body /*body*/) {
  bindCommand<Kind>(calls, name, &Body::operator());
}

} // namespace drywave::sycl
