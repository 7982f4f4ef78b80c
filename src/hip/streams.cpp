#include "hip/streams.h"

#include "hip/interrupt.h"
#include "hip/reporting.h"

#include <algorithm>
#include <thread>

namespace drywave::hip {
namespace {

constexpr uintptr_t legacyHandle = 1, perThreadHandle = 2;

thread_local bool nullMeansPerThread = false;
thread_local unsigned tasksInProgress = 0;

struct InsideTask {
  InsideTask() { ++tasksInProgress; }
  InsideTask(const InsideTask&) = delete;
  InsideTask& operator=(const InsideTask&) = delete;
  ~InsideTask() { --tasksInProgress; }
};

void addIfUnfinished(std::vector<Marker>& markers, const std::shared_ptr<Stream>& stream) {
  if (Marker end{stream, stream->queue.lastTicket()}; !end.isReached())
    markers.push_back(std::move(end));
}

} // namespace

Event::Record Event::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void Event::update(Record record) {
  const std::lock_guard lock(mutex_);
  latest_ = std::move(record);
}

Streams::Streams() : null_(make(0, 0)) {}

std::shared_ptr<Stream> Streams::make(unsigned flags, int priority) {
  return std::make_shared<Stream>([this](const std::exception_ptr& failure) { fail(failure); }, flags, priority);
}

Stream* Streams::create(unsigned flags, int priority) { return created_.add(make(flags, priority)); }

void Streams::destroy(const Stream* handle) {
  created_.find(handle)->queue.synchronize();
  created_.remove(handle);
}

std::shared_ptr<Stream> Streams::perThreadDefault() {
  struct Owned {
    Streams& streams;
    Stream* handle;
    ~Owned() {
      // A stream with work left stays, so that the device's synchronisation still covers it.
      if (handle->queue.idle())
        streams.created_.remove(handle);
    }
  };
  thread_local const Owned owned{*this, create(0, 0)};
  return created_.find(owned.handle);
}

std::shared_ptr<Stream> Streams::find(const Stream* handle) {
  const auto number = reinterpret_cast<uintptr_t>(handle);
  if (number == perThreadHandle || (handle == nullptr && nullMeansPerThread))
    return perThreadDefault();
  return number <= legacyHandle ? null_ : created_.find(handle);
}

void Streams::usePerThreadDefault(bool use) { nullMeansPerThread = use; }

std::vector<Marker> Streams::implicitDependencies(const Stream& stream) const {
  std::vector<Marker> markers;
  if (&stream == null_.get()) {
    for (const std::shared_ptr<Stream>& other : created_.all())
      if (other->isBlocking())
        addIfUnfinished(markers, other);
  } else if (stream.isBlocking()) {
    addIfUnfinished(markers, null_);
  }
  return markers;
}

Marker Streams::submitAlways(const Stream* handle, device::Queue::Task task) {
  const std::shared_ptr<Stream> stream = find(handle);
  return {stream, stream->queue.submit([earlier = implicitDependencies(*stream), task = std::move(task)]() mutable {
            const InsideTask inside;
            for (const Marker& marker : earlier)
              marker.wait();
            task();
          })};
}

Marker Streams::submit(const Stream* handle, device::Queue::Task task) {
  return submitAlways(handle, [this, task = std::move(task)]() mutable {
    if (failure() == Status::Success && !abandoned_)
      task();
  });
}

void Streams::record(Event& event, const Stream* handle) {
  const auto time = std::make_shared<Event::Time>();
  event.update({submitAlways(handle, [time] { *time = std::chrono::steady_clock::now(); }), time});
}

std::vector<Marker> Streams::unfinished(const Stream* handle) {
  const std::shared_ptr<Stream> stream = find(handle);
  std::vector<Marker> markers = implicitDependencies(*stream);
  addIfUnfinished(markers, stream);
  return markers;
}

void Streams::synchronize() {
  if (tasksInProgress != 0)
    return;
  null_->queue.synchronize();
  for (const std::shared_ptr<Stream>& stream : created_.all())
    stream->queue.synchronize();
}

void Streams::abandon(device::Device& device) {
  if (tasksInProgress != 0)
    return;
  abandoned_ = true;
  const auto isBusy = [](const std::shared_ptr<Stream>& stream) { return !stream->queue.idle(); };
  while (isBusy(null_) || std::ranges::any_of(created_.all(), isBusy)) {
    device.cancelLaunches();
    std::this_thread::yield();
  }
  abandoned_ = false;
}

void Streams::fail(const std::exception_ptr& failure) {
  if (abandoned_)
    return;
  Status none = Status::Success;
  failure_.compare_exchange_strong(none, reportFailure(failure));
  finishInterrupt();
}

} // namespace drywave::hip
