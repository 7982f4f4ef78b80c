#include "hip/graph/stream_capture.h"

#include <algorithm>
#include <set>
#include <utility>

namespace drywave::hip {
namespace {

thread_local CaptureMode threadMode = CaptureMode::Global;
std::atomic<uint64_t> capturesBegun = 0;

/// Of all captures. It needs the lock on graphs.
std::set<const Stream*>& capturedStreams() {
  static auto& streams = *new std::set<const Stream*>;
  return streams;
}

void setCapture(Stream& stream, const std::shared_ptr<Capture>& capture) {
  if (capture)
    capturedStreams().insert(&stream);
  else
    capturedStreams().erase(&stream);
  stream.setCapture(capture);
}

} // namespace

CaptureMode exchangeThreadMode(CaptureMode mode) { return std::exchange(threadMode, mode); }

class StreamCapture::Point final : public CapturePoint {
public:
  Point(std::weak_ptr<StreamCapture> capture, std::vector<Node*> frontier)
      : capture_(std::move(capture)), frontier_(std::move(frontier)) {}

  std::shared_ptr<Capture> capture() const override {
    const std::shared_ptr<StreamCapture> capture = capture_.lock();
    return capture && !capture->ended_ ? capture : nullptr;
  }

  void join(Stream& stream) override {
    const auto lock = lockGraphs();
    if (const std::shared_ptr<StreamCapture> capture = capture_.lock())
      capture->join(stream, frontier_);
  }

private:
  std::weak_ptr<StreamCapture> capture_;
  std::vector<Node*> frontier_;
};

StreamCapture::StreamCapture(Runtime& runtime, const Stream& origin, CaptureMode mode, std::shared_ptr<Graph> graph)
    : id(++capturesBegun), graph(std::move(graph)), runtime_(runtime), origin_(&origin), mode_(mode) {}

std::shared_ptr<StreamCapture> StreamCapture::of(const Stream& stream) {
  return std::static_pointer_cast<StreamCapture>(stream.capture());
}

bool StreamCapture::holdsBlockingStream(const Gpu& gpu) {
  return std::ranges::any_of(capturedStreams(),
                             [&](const Stream* stream) { return stream->isBlocking() && &stream->gpu == &gpu; });
}

void StreamCapture::begin(Runtime& runtime, Stream& stream, CaptureMode mode, std::shared_ptr<Graph> graph,
                          std::span<Node* const> frontier) {
  require(!runtime.streams.isNull(stream), Status::StreamCaptureUnsupported);
  require(mode <= CaptureMode::Relaxed);
  require(stream.capture() == nullptr, Status::IllegalState);
  for (const Node* node : frontier)
    require(graph->holds(node));
  std::make_shared<StreamCapture>(runtime, stream, mode, std::move(graph))->join(stream, frontier);
}

std::shared_ptr<Graph> StreamCapture::end(const Stream& stream) {
  require(&stream == origin_, Status::StreamCaptureUnmatched);
  require(mode_ == CaptureMode::Relaxed || thread_ == std::this_thread::get_id(), Status::StreamCaptureWrongThread);
  release();
  require(valid_, Status::StreamCaptureInvalidated);
  require(isJoined(), Status::StreamCaptureUnjoined);
  return graph;
}

void StreamCapture::release() {
  ended_ = true;
  for (const std::weak_ptr<Stream>& member : streams_)
    if (const std::shared_ptr<Stream> stream = member.lock())
      setCapture(*stream, nullptr);
}

/// Whether every stream's frontier comes before the origin's, or before a node that the program has let go of.
bool StreamCapture::isJoined() {
  std::vector<Node*> pending = frontierOf(*origin_);
  pending.insert(pending.end(), dropped_.begin(), dropped_.end());
  std::set<const Node*> reached;
  while (!pending.empty()) {
    const Node* node = pending.back();
    pending.pop_back();
    if (graph->holds(node) && reached.insert(node).second)
      pending.insert(pending.end(), node->dependencies.begin(), node->dependencies.end());
  }
  const auto isLoose = [&](const Node* node) { return graph->holds(node) && !reached.contains(node); };
  return std::ranges::none_of(frontiers_, [&](const auto& each) { return std::ranges::any_of(each.second, isLoose); });
}

void StreamCapture::fail(Status status, std::string explanation) {
  invalidate();
  throw Refusal{status, std::move(explanation)};
}

void StreamCapture::checkUsable() const { require(valid_ && !ended_, Status::StreamCaptureInvalidated); }

const std::vector<Node*>& StreamCapture::frontierOf(const Stream& stream) {
  std::vector<Node*>& frontier = frontiers_[stream.id];
  std::erase_if(frontier, [&](const Node* node) { return !graph->holds(node); }); // The program may destroy nodes.
  return frontier;
}

void StreamCapture::changeFrontier(const Stream& stream, std::span<Node* const> nodes, bool replace) {
  std::vector<Node*> frontier = frontierOf(stream);
  if (replace) {
    dropped_.insert(dropped_.end(), frontier.begin(), frontier.end());
    frontier.clear();
  }
  for (Node* node : nodes)
    if (std::ranges::count(frontier, node) == 0)
      frontier.push_back(node);
  frontiers_[stream.id] = std::move(frontier);
}

void StreamCapture::join(Stream& stream, std::span<Node* const> nodes) {
  checkUsable();
  if (runtime_.streams.isNull(stream))
    fail(Status::StreamCaptureImplicit);
  if (const std::shared_ptr<Capture> present = stream.capture(); present == nullptr) {
    setCapture(stream, shared_from_this());
    streams_.push_back(stream.weak_from_this());
  } else if (present.get() != this) {
    present->invalidate();
    fail(Status::StreamCaptureMerge);
  }
  changeFrontier(stream, nodes, false);
}

void StreamCapture::append(const Stream& stream, Work work) {
  frontiers_[stream.id] = {&graph->add({std::move(work)}, frontierOf(stream))};
}

/// As in AMD's runtime, the stream itself waits for an event that is no part of the capture, and the graph does not.
void StreamCapture::waitOutside(Stream& stream, const Event& event) {
  const Marker marker = event.latest().marker;
  require(marker.stream == nullptr || marker.stream->capture() == nullptr, Status::StreamCaptureIsolation);
  runtime_.streams.enqueue(stream, [marker] { marker.wait(); });
}

void StreamCapture::add(Stream& stream, Operation operation) {
  const auto lock = lockGraphs();
  checkUsable();
  if (const auto* record = std::get_if<RecordEvent>(&operation); record != nullptr && !record->external)
    return record->event->update({.captured = std::make_shared<Point>(weak_from_this(), frontierOf(stream))});
  if (const auto* wait = std::get_if<WaitForEvent>(&operation); wait != nullptr && !wait->external)
    return waitOutside(stream, *wait->event);

  std::visit(
      [&]<typename T>(T& work) {
        if constexpr (std::is_same_v<T, Task>)
          fail(Status::StreamCaptureUnsupported,
               "no graph has a node for what was put in a stream that is being captured");
        else if constexpr (std::is_same_v<T, WriteValue> || std::is_same_v<T, WaitForValue>)
          append(stream, ValueBatch{{work}});
        else
          append(stream, std::move(work));
      },
      operation);
}

void* StreamCapture::allocate(Stream& stream, Gpu& gpu, size_t size) {
  const auto lock = lockGraphs();
  checkUsable();
  const Allocate allocation{runtime_.part<GraphMemory>().reserve(gpu, size)};
  append(stream, allocation);
  return allocation.reservation->buffer().pointer();
}

/// Another stream's frontier stays, so that the end still finds it if it was never joined.
void StreamCapture::leave(Stream& stream) {
  const auto lock = lockGraphs();
  if (&stream == origin_)
    release();
  setCapture(stream, nullptr);
}

bool StreamCapture::forbidsUnsafeCalls() const {
  if (mode_ == CaptureMode::Relaxed || threadMode == CaptureMode::Relaxed)
    return false;
  return thread_ == std::this_thread::get_id() || (mode_ == CaptureMode::Global && threadMode == CaptureMode::Global);
}

} // namespace drywave::hip
