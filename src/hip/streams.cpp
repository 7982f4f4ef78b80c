#include "hip/streams.h"

#include "hip/interrupt.h"
#include "hip/reporting.h"

#include <algorithm>
#include <thread>

namespace drywave::hip {
namespace {

constexpr uintptr_t legacyHandle = 1, perThreadHandle = 2;

std::atomic<uint64_t> streamsMade = 0;
/// Spares most programs the search for them.
std::atomic<int> streamsCapturing = 0;

thread_local bool nullMeansPerThread = false;
thread_local unsigned tasksInProgress = 0;

struct InsideTask {
  InsideTask() { ++tasksInProgress; }
  InsideTask(const InsideTask&) = delete;
  InsideTask& operator=(const InsideTask&) = delete;
  ~InsideTask() { --tasksInProgress; }
};

/// A thread's default streams, by device. The table has no destructor, so calls still work after the thread's own
/// destructors have run.
thread_local std::array<Stream*, device::maxDevices> ownStreams{};

void addIfUnfinished(std::vector<Marker>& markers, Stream& stream) {
  if (const uint64_t ticket = stream.queue.lastTicket(); !stream.queue.isDone(ticket))
    markers.push_back({stream.shared_from_this(), ticket});
}

} // namespace

bool Marker::isReached() const { return !stream || stream->queue.isDone(ticket); }

void Marker::wait() const {
  if (stream)
    stream->queue.wait(ticket);
}

Stream::Stream(Gpu& gpu, StreamTraits traits, device::Queue::FailureHandler onFailure)
    : gpu(gpu), traits(std::move(traits)), id(++streamsMade), queue(std::move(onFailure)) {}

std::shared_ptr<Capture> Stream::capture() const {
  if (streamsCapturing == 0)
    return nullptr;
  const std::lock_guard lock(mutex_);
  return capture_;
}

void Stream::setCapture(std::shared_ptr<Capture> capture) {
  const std::lock_guard lock(mutex_);
  streamsCapturing += (capture ? 1 : 0) - (capture_ ? 1 : 0);
  std::swap(capture_, capture);
}

Streams::Streams(Gpus& gpus) : gpus_(gpus) {
  for (Gpu& gpu : gpus)
    null_.push_back(make(gpu, {.isDefault = true}));
}

std::shared_ptr<Stream> Streams::make(Gpu& gpu, StreamTraits traits) {
  return std::make_shared<Stream>(gpu, std::move(traits), [this](const std::exception_ptr& failure) { fail(failure); });
}

Stream* Streams::create(Gpu& gpu, StreamTraits traits) { return created_.add(make(gpu, std::move(traits))); }

void Streams::destroy(const Stream* handle) {
  require(reinterpret_cast<uintptr_t>(handle) > perThreadHandle, Status::InvalidHandle);
  const std::shared_ptr<Stream> stream = find(handle);
  if (const std::shared_ptr<Capture> capture = stream->capture())
    capture->leave(*stream);
  stream->setCapture(nullptr);
  stream->queue.synchronize();
  created_.remove(handle, Status::ContextIsDestroyed);
}

void Streams::destroyAll(const Gpu& gpu) {
  for (const std::shared_ptr<Stream>& stream : created_.all())
    if (&stream->gpu == &gpu && !stream->traits.isDefault)
      destroy(stream.get());
}

std::shared_ptr<Stream> Streams::perThreadDefault() {
  struct Owner {
    Streams& streams;
    ~Owner() {
      // A stream with work left stays, so that the device's synchronisation still covers it.
      for (Stream*& stream : ownStreams)
        if (stream != nullptr && stream->queue.idle() && !stream->capture())
          streams.created_.remove(std::exchange(stream, nullptr));
    }
  };
  thread_local const Owner owner{*this};

  Gpu& gpu = gpus_.current();
  Stream*& stream = ownStreams[gpu.ordinal];
  if (stream == nullptr)
    stream = create(gpu, {.isDefault = true});
  return stream->shared_from_this();
}

std::shared_ptr<Stream> Streams::find(const Stream* handle, Status otherwise) {
  const auto number = reinterpret_cast<uintptr_t>(handle);
  if (number == perThreadHandle || (handle == nullptr && nullMeansPerThread))
    return perThreadDefault();
  return number <= legacyHandle ? null_[gpus_.current().ordinal] : created_.find(handle, otherwise);
}

void Streams::usePerThreadDefault(bool use) { nullMeansPerThread = use; }

std::vector<std::shared_ptr<Stream>> Streams::all() const {
  std::vector<std::shared_ptr<Stream>> streams = created_.all();
  streams.insert(streams.begin(), null_.begin(), null_.end());
  return streams;
}

std::vector<Marker> Streams::implicitDependencies(const Stream& stream) const {
  std::vector<Marker> markers;
  if (isNull(stream)) {
    for (const std::shared_ptr<Stream>& other : created_.all())
      if (other->isBlocking() && &other->gpu == &stream.gpu)
        addIfUnfinished(markers, *other);
  } else if (stream.isBlocking()) {
    addIfUnfinished(markers, nullOf(stream.gpu));
  }
  return markers;
}

Marker Streams::enqueue(Stream& stream, device::Queue::Task task) {
  return {stream.shared_from_this(),
          stream.queue.submit([earlier = implicitDependencies(stream), task = std::move(task)]() mutable {
            const InsideTask inside;
            for (const Marker& marker : earlier)
              marker.wait();
            task();
          })};
}

std::vector<Marker> Streams::unfinished(Stream& stream) const {
  std::vector<Marker> markers = implicitDependencies(stream);
  addIfUnfinished(markers, stream);
  return markers;
}

void Streams::synchronize(Stream& stream) const {
  for (const Marker& marker : unfinished(stream))
    marker.wait();
}

void Streams::synchronize(const Gpu* gpu) {
  if (tasksInProgress != 0)
    return;
  for (const std::shared_ptr<Stream>& stream : all())
    if (gpu == nullptr || &stream->gpu == gpu)
      stream->queue.synchronize();
}

void Streams::refuseIfCapturing(Status status,
                                const std::function<bool(const Stream&, const Capture&)>& matters) const {
  if (streamsCapturing == 0)
    return;
  bool allowed = true;
  for (const std::shared_ptr<Stream>& stream : created_.all())
    if (const std::shared_ptr<Capture> capture = stream->capture(); capture && matters(*stream, *capture)) {
      capture->invalidate();
      allowed = false;
    }
  require(allowed, status);
}

void Streams::checkUnsafeCall() const {
  refuseIfCapturing(Status::StreamCaptureUnsupported,
                    [](const Stream&, const Capture& capture) { return capture.forbidsUnsafeCalls(); });
}

void Streams::checkDeviceWait(const Gpu& gpu) const {
  refuseIfCapturing(Status::StreamCaptureUnsupported,
                    [&](const Stream& stream, const Capture&) { return &stream.gpu == &gpu; });
}

void Streams::checkImplicitCapture(const Stream& stream) const {
  if (isNull(stream))
    refuseIfCapturing(Status::StreamCaptureImplicit, [&](const Stream& other, const Capture&) {
      return other.isBlocking() && &other.gpu == &stream.gpu;
    });
}

void Streams::abandon() {
  if (tasksInProgress != 0)
    return;
  abandoned_ = true;
  while (!std::ranges::all_of(all(), [](const std::shared_ptr<Stream>& stream) { return stream->queue.idle(); })) {
    for (Gpu& gpu : gpus_)
      gpu.device.cancelLaunches();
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
