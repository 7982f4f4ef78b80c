#include "hip/api/call.h"
#include "hip/occupancy.h"
#include "support/bits.h"

#include <algorithm>

namespace drywave::hip {
namespace {

/// Priorities are kept and reported. Every stream has a thread of its own, so they decide nothing.
constexpr int highestPriority = -1, lowestPriority = 1;
/// In hipLaunchAttributeID.
constexpr int synchronizationPolicy = 3, priorityAttribute = 8;

Status create(Stream** stream, StreamTraits traits) {
  return call([&](Runtime& runtime) {
    require(stream != nullptr && traits.flags <= StreamTraits::nonBlocking);
    *stream = runtime.streams.create(runtime.gpu(), std::move(traits));
  });
}

template <typename T, typename Answer>
Status tell(const Stream* handle, T* result, Answer answer) {
  return query([&](Runtime& runtime) {
    T& place = required(result);
    place = answer(*runtime.streams.find(handle));
  });
}

/// A capture has no work to wait for.
std::shared_ptr<Stream> streamToWaitFor(Runtime& runtime, const Stream* handle) {
  std::shared_ptr<Stream> stream = runtime.streams.find(handle);
  if (const std::shared_ptr<Capture> capture = stream->capture()) {
    capture->invalidate();
    throw Refusal{Status::StreamCaptureUnsupported};
  }
  if (!runtime.streams.isNull(*stream))
    runtime.streams.checkUnsafeCall();
  return stream;
}

/// Without any bit of a unit that there is, a stream may use them all.
std::vector<uint32_t> unitsOf(const Stream& stream) {
  const unsigned units = multiprocessors(stream.gpu.target());
  std::vector<uint32_t> all(divideUp(units, 32), UINT32_MAX), chosen = stream.traits.unitMask;
  all.back() >>= -units % 32;
  chosen.resize(all.size());
  std::ranges::transform(chosen, all, chosen.begin(), std::bit_and());
  return std::ranges::any_of(chosen, std::identity()) ? chosen : all;
}

} // namespace

extern "C" {

Status hipStreamCreate(Stream** stream) { return create(stream, {}); }
Status hipStreamCreateWithFlags(Stream** stream, unsigned flags) { return create(stream, {flags}); }
Status hipStreamCreateWithPriority(Stream** stream, unsigned flags, int priority) {
  return create(stream, {flags, std::clamp(priority, highestPriority, lowestPriority)});
}

Status hipExtStreamCreateWithCUMask(Stream** stream, uint32_t words, const uint32_t* mask) {
  if (stream == nullptr || words == 0 || mask == nullptr)
    return endCall(stream == nullptr ? Status::InvalidHandle : Status::InvalidValue);
  return create(stream, {.unitMask = {mask, mask + words}});
}

Status hipExtStreamGetCUMask(Stream* stream, uint32_t words, uint32_t* mask) {
  return query([&](Runtime& runtime) {
    const std::vector<uint32_t> units = unitsOf(*runtime.streams.find(stream));
    require(mask != nullptr && words >= units.size());
    std::ranges::copy(units, mask);
  });
}

Status hipStreamDestroy(Stream* stream) {
  return query([&](Runtime& runtime) { runtime.streams.destroy(stream); });
}

Status hipDeviceGetStreamPriorityRange(int* lowest, int* highest) {
  return query([&](Runtime&) {
    tellIfAsked(lowest, lowestPriority);
    tellIfAsked(highest, highestPriority);
  });
}

Status hipStreamGetFlags(Stream* handle, unsigned* flags) {
  return tell(handle, flags, [&](const Stream& stream) {
    require(handle != nullptr || !Runtime::get().streams.isNull(stream));
    return stream.traits.flags;
  });
}
Status hipStreamGetPriority(Stream* handle, int* priority) {
  return tell(handle, priority, [](const Stream& stream) { return stream.traits.priority; });
}
Status hipStreamGetDevice(Stream* handle, int* ordinal) {
  return tell(handle, ordinal, [](const Stream& stream) { return stream.gpu.ordinal; });
}
Status hipStreamGetId(Stream* handle, unsigned long long* id) {
  return tell(handle, id, [](const Stream& stream) { return stream.id; });
}

int hipGetStreamDeviceId(Stream* stream) {
  int ordinal = -1;
  hipStreamGetDevice(stream, &ordinal);
  return ordinal;
}

Status hipStreamGetAttribute(Stream* handle, int attribute, int* value) {
  return tell(handle, value, [&](const Stream& stream) {
    require(attribute == synchronizationPolicy || attribute == priorityAttribute);
    return attribute == priorityAttribute ? stream.traits.priority : stream.synchronizationPolicy.load();
  });
}

Status hipStreamSetAttribute(Stream* stream, int attribute, const int* value) {
  return query([&](Runtime& runtime) {
    constexpr int automatic = 1, blocking = 4;
    require(attribute == synchronizationPolicy && required(value) >= automatic && *value <= blocking);
    runtime.streams.find(stream)->synchronizationPolicy = *value;
  });
}

Status hipStreamCopyAttributes(Stream* to, Stream* from) {
  return query([&](Runtime& runtime) {
    runtime.streams.find(to)->synchronizationPolicy = runtime.streams.find(from)->synchronizationPolicy.load();
  });
}

/// Libraries ask before each launch. No capture can have begun.
Status hipStreamQuery(Stream* stream) {
  return poll([&](Runtime& runtime) { return runtime.streams.unfinished(*streamToWaitFor(runtime, stream)).empty(); });
}

Status hipStreamSynchronize(Stream* stream) {
  return call([&](Runtime& runtime) {
    runtime.streams.synchronize(*streamToWaitFor(runtime, stream));
    runtime.checkHealth();
  });
}

Status hipStreamAddCallback(Stream* stream, void (*callback)(Stream*, Status, void*), void* data, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(callback != nullptr && flags == 0);
    runtime.submit(stream, Task{[=, &runtime] { callback(stream, runtime.streams.failure(), data); }, true});
  });
}

Status hipLaunchHostFunc(Stream* stream, void (*function)(void*), void* data) {
  return call([&](Runtime& runtime) {
    require(function != nullptr);
    runtime.submit(stream, HostCall{function, data});
  });
}

} // extern "C"
} // namespace drywave::hip
