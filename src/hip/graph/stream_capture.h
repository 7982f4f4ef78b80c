// Stream capture builds a graph from what a program puts in streams.
//
// Each stream of a capture has a *frontier*: the nodes on which its next one will depend. Recording an event saves
// the frontier, and waiting for the event adds it to that of the stream that waits, which joins the capture if it has
// not yet. The capture ends in the stream where it began, and by then that must have waited for all the others.
#pragma once

#include "hip/graph/graph.h"

#include <thread>

namespace drywave::hip {

/// hipStreamCaptureMode: whose calls to hipMalloc and its like a capture forbids.
enum class CaptureMode : unsigned { Global, ThreadLocal, Relaxed };

/// Sets the mode in which this thread makes such calls, and returns the one before.
CaptureMode exchangeThreadMode(CaptureMode mode);

/// Members that are not Capture's need the lock on graphs.
class StreamCapture final : public Capture, public std::enable_shared_from_this<StreamCapture> {
public:
  static void begin(Runtime& runtime, Stream& stream, CaptureMode mode, std::shared_ptr<Graph> graph,
                    std::span<Node* const> frontier);
  /// Null unless the stream is being captured.
  static std::shared_ptr<StreamCapture> of(const Stream& stream);
  /// Whether any capture has a stream that the device's null stream would wait for.
  static bool holdsBlockingStream(const Gpu& gpu);

  StreamCapture(Runtime& runtime, const Stream& origin, CaptureMode mode, std::shared_ptr<Graph> graph);

  /// Frees all its streams, also when it then refuses to give the graph.
  std::shared_ptr<Graph> end(const Stream& stream);

  bool isValid() const { return valid_; }
  const std::vector<Node*>& frontierOf(const Stream& stream);
  void changeFrontier(const Stream& stream, std::span<Node* const> nodes, bool replace);

  void add(Stream& stream, Operation operation) override;
  void* allocate(Stream& stream, Gpu& gpu, size_t size) override;
  void leave(Stream& stream) override;
  bool forbidsUnsafeCalls() const override;
  void invalidate() override { valid_ = false; }

  const uint64_t id;
  const std::shared_ptr<Graph> graph;

private:
  class Point;

  [[noreturn]] void fail(Status status, std::string explanation = {});
  void checkUsable() const;
  void append(const Stream& stream, Work work);
  void waitOutside(Stream& stream, const Event& event);
  void join(Stream& stream, std::span<Node* const> nodes);
  bool isJoined();
  void release();

  Runtime& runtime_;
  const Stream* origin_;
  const CaptureMode mode_;
  const std::thread::id thread_ = std::this_thread::get_id();
  std::atomic<bool> valid_ = true, ended_ = false;
  std::vector<std::weak_ptr<Stream>> streams_;
  std::map<uint64_t, std::vector<Node*>> frontiers_; ///< By the stream's id.
  std::vector<Node*> dropped_;                       ///< Those that the program has taken out of a frontier.
};

} // namespace drywave::hip
