#include "hip/graph/stream_capture.h"

#include "hip/api/graphs.h"

namespace drywave::hip {

enum class CaptureStatus : int { None, Active, Invalidated };

namespace {

std::shared_ptr<StreamCapture> requiredCapture(const Stream& stream) {
  std::shared_ptr<StreamCapture> capture = StreamCapture::of(stream);
  require(capture != nullptr, Status::IllegalState);
  return capture;
}

} // namespace

extern "C" {

Status hipThreadExchangeStreamCaptureMode(CaptureMode* mode) {
  return query([&](Runtime&) {
    require(required(mode) <= CaptureMode::Relaxed);
    *mode = exchangeThreadMode(*mode);
  });
}

Status hipStreamBeginCapture(Stream* stream, CaptureMode mode) {
  return graphCall([&](Runtime& runtime) {
    StreamCapture::begin(runtime, *runtime.streams.find(stream), mode, std::make_shared<Graph>(), {});
  });
}

Status hipStreamBeginCaptureToGraph(Stream* stream, Graph* graph, Node* const* after, const void* edgeData,
                                    size_t count, CaptureMode mode) {
  return graphCall([&](Runtime& runtime) {
    require(edgeData == nullptr, Status::NotSupported);
    require((after == nullptr) == (count == 0));
    const std::shared_ptr<Graph> target = Graph::find(graph).shared_from_this();
    StreamCapture::begin(runtime, *runtime.streams.find(stream), mode, target, {after, count});
  });
}

Status hipStreamEndCapture(Stream* handle, Graph** graph) {
  return graphCall([&](Runtime& runtime) {
    required(graph) = nullptr;
    const std::shared_ptr<Stream> stream = runtime.streams.find(handle);
    *graph = runtime.part<OwnedGraphs>().graphs.add(requiredCapture(*stream)->end(*stream));
  });
}

Status hipStreamGetCaptureInfo_v2(Stream* handle, CaptureStatus* status, uint64_t* id, Graph** graph,
                                  Node* const** frontier, size_t* count) {
  return graphCall([&](Runtime& runtime) {
    require(status != nullptr);
    const std::shared_ptr<Stream> stream = runtime.streams.find(handle);
    require(!runtime.streams.isNull(*stream) || !StreamCapture::holdsBlockingStream(stream->gpu),
            Status::StreamCaptureImplicit);
    const std::shared_ptr<StreamCapture> capture = StreamCapture::of(*stream);
    *status = !capture ? CaptureStatus::None : capture->isValid() ? CaptureStatus::Active : CaptureStatus::Invalidated;
    if (*status != CaptureStatus::Active)
      return;
    const std::vector<Node*>& nodes = capture->frontierOf(*stream);
    tellIfAsked(id, capture->id);
    tellIfAsked(graph, capture->graph.get());
    tellIfAsked(frontier, nodes.data());
    tellIfAsked(count, nodes.size());
  });
}

Status hipStreamGetCaptureInfo(Stream* stream, CaptureStatus* status, uint64_t* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

Status hipStreamIsCapturing(Stream* stream, CaptureStatus* status) {
  return hipStreamGetCaptureInfo(stream, status, nullptr);
}

Status hipStreamUpdateCaptureDependencies(Stream* handle, Node* const* nodes, size_t count, unsigned flags) {
  return graphCall([&](Runtime& runtime) {
    constexpr unsigned replace = 1;
    const std::shared_ptr<Stream> stream = runtime.streams.find(handle);
    const std::shared_ptr<StreamCapture> capture = requiredCapture(*stream);
    require(flags <= replace && count <= capture->graph->size());
    for (const Node* node : nodeList(nodes, count))
      require(capture->graph->holds(node));
    capture->changeFrontier(*stream, {nodes, count}, flags == replace);
  });
}

} // extern "C"
} // namespace drywave::hip
