#include "hip/runtime.h"

#include "hip/interrupt.h"
#include "hip/perform.h"
#include "hip/shared_memory.h"

#include <cstdlib>

namespace drywave::hip {
namespace {

// Events keep their meaning after a failure, so that nobody waits for ever.

Marker queueRecord(Runtime& runtime, Stream& stream, Event& event) {
  require(event.device == stream.gpu.ordinal, Status::InvalidHandle);
  const auto time = std::make_shared<Event::Time>();
  if (event.shared)
    ++event.shared->counts.recorded;
  Marker marker = runtime.streams.enqueue(stream, [time, shared = event.shared] {
    *time = std::chrono::steady_clock::now();
    if (shared)
      ++shared->counts.reached;
  });
  event.update({marker, time});
  return marker;
}

Marker queueWait(Runtime& runtime, Stream& stream, const Event& event) {
  if (!event.shared)
    return runtime.streams.enqueue(stream, [marker = event.latest().marker] { marker.wait(); });
  return runtime.streams.enqueue(stream,
                                 [&runtime, shared = event.shared, goal = event.shared->counts.recorded.load()] {
                                   pollUntil(runtime, [&] { return shared->counts.reached >= goal; });
                                 });
}

} // namespace

Runtime::Runtime() {
  Registry::get().shareManagedVariables(allocations, gpus[0]);
  watchForInterrupt();
  // This runs before the destructors of the libraries that kernels need, which were loaded earlier.
  on_exit([](int status, void* self) { static_cast<Runtime*>(self)->finish(status); }, this);
}

Runtime& Runtime::get() {
  try {
    static Runtime& runtime = *new Runtime;
    return runtime;
  } catch (const Error& error) {
    throw Refusal{Status::NoDevice, error.what()};
  }
}

/// A program that succeeds must not hide a fault by leaving early. One that has failed need not wait.
void Runtime::finish(int exitStatus) {
  if (exitStatus == 0)
    streams.synchronize();
  else
    streams.abandon();
}

void Runtime::wait(const Marker& marker) const {
  marker.wait();
  checkHealth();
}

void Runtime::synchronize(const Gpu& gpu) {
  streams.synchronize(&gpu);
  checkHealth();
}

Marker Runtime::submit(Stream& stream, Operation operation) {
  const auto* wait = std::get_if<WaitForEvent>(&operation);
  if (wait != nullptr && !wait->external)
    if (const std::shared_ptr<CapturePoint> point = wait->event->latest().captured; point && point->capture()) {
      point->join(stream);
      return {};
    }
  if (const std::shared_ptr<Capture> capture = stream.capture()) {
    capture->add(stream, std::move(operation));
    return {};
  }
  streams.checkImplicitCapture(stream);

  if (wait != nullptr)
    return queueWait(*this, stream, *wait->event);
  if (const auto* record = std::get_if<RecordEvent>(&operation))
    return queueRecord(*this, stream, *record->event);
  return streams.enqueue(stream, [this, operation = std::move(operation)] {
    const auto* task = std::get_if<Task>(&operation);
    if (!streams.isStopping() || holds_alternative<Free>(operation) || (task != nullptr && task->evenAfterFailure))
      perform(*this, operation);
  });
}

std::shared_ptr<Function> Runtime::findFunction(Gpu& gpu, const void* entry) {
  if (std::shared_ptr<Function> registered = Registry::get().kernel(gpu, entry))
    return registered;
  std::shared_ptr<Function> function =
      functions.find(static_cast<const Function*>(entry), Status::InvalidDeviceFunction);
  if (function->gpu != &gpu)
    throw Refusal{Status::InvalidDevice,
                  fmt::format("the kernel {} was loaded on device {}, and cannot run on device {}",
                              object::demangle(function->kernel->name), function->gpu->ordinal, gpu.ordinal)};
  return function;
}

void Runtime::reset(Gpu& gpu) {
  streams.destroyAll(gpu);
  // After a failure, no device may be left with work that would begin once that is forgotten.
  streams.synchronize(streams.isStopping() ? nullptr : &gpu);
  Registry::get().unloadAll(gpu);
  allocations.reset(gpu);
  gpu.reset();
  streams.clearFailure();
}

} // namespace drywave::hip
