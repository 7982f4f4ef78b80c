#include "hip/api/call.h"
#include "hip/api/transfer.h"

namespace drywave::hip {

/// hipMemcpy3DPeerParms.
struct PeerCopy3d {
  struct Side {
    void* array;
    Position position;
    Pitched memory;
    int device;
  } from, to;
  Extent extent;
};

/// hipMemcpy3DBatchOp. Everything counts elements: an array's, or else bytes.
struct BatchedCopy3d {
  struct Side {
    enum class Type : int { Memory = 1, Array } type;
    void* start;
    Position numbers; ///< A place in the array, or the length of a row, the height of a slice and a hint.
  } from, to;
  Extent extent;
  int accessOrder;
  unsigned flags;
};

namespace {

using enum CopyKind;

/// `describe` returns the checked copy.
template <typename Describe>
Status copy(Ordering ordering, Describe describe) {
  return call([&](Runtime& runtime) { transfer(runtime, describe(runtime), ordering); });
}

Status copy1d(void* to, const void* from, size_t size, CopyKind kind, Ordering ordering = {}) {
  return copy(ordering, [&](Runtime& runtime) { return checkedCopy(runtime, to, from, size, kind); });
}

Status copy2d(Box to, Box from, Extent extent, CopyKind kind, Ordering ordering = {}) {
  return copy(ordering, [&](Runtime& runtime) {
    require(std::max(to.pitch, from.pitch) <= INT32_MAX || extent.height <= 1);
    return checkedCopy(runtime, to, from, extent, kind);
  });
}

template <typename Parameters>
Status copyAs(const Parameters* parameters, Ordering ordering = {}) {
  return copy(ordering, [&](Runtime& runtime) { return checkedCopy(runtime, required(parameters)); });
}

Status driverCopy3d(const void* parameters, Ordering ordering = {}) {
  return copy(ordering, [&](Runtime& runtime) { return checkedCopy(runtime, readDriverCopy3d(parameters)); });
}

void checkPeers(Runtime& runtime, int one, int other) {
  require(runtime.gpus.has(one) && runtime.gpus.has(other), Status::InvalidDevice);
}

Copy checkedPeerCopy(Runtime& runtime, void* to, int toDevice, const void* from, int fromDevice, size_t size) {
  checkPeers(runtime, toDevice, fromDevice);
  return checkedCopy(runtime, to, from, size, DeviceToDevice);
}

Copy checkedBatchedCopy(Runtime& runtime, const BatchedCopy3d& given) {
  using enum BatchedCopy3d::Side::Type;
  constexpr int lastAccessOrder = 3;
  require(!given.extent.isEmpty() && given.accessOrder >= 1 && given.accessOrder <= lastAccessOrder);
  Copy3d whole{.extent = given.extent, .kind = Default};
  const void* array = given.to.type == Array ? given.to.start : given.from.type == Array ? given.from.start : nullptr;
  const size_t elementBytes = array != nullptr ? viewOfArray(runtime, array).elementBytes : 1;
  const auto describe = [&](const BatchedCopy3d::Side& side, void*& handle, Position& position, Pitched& memory) {
    if (side.type == Array) {
      handle = side.start;
      position = side.numbers;
      return;
    }
    // Zero stands for no padding.
    const size_t row = side.numbers.x != 0 ? side.numbers.x : given.extent.width;
    require(side.type == Memory && row <= INT32_MAX);
    memory = {side.start, row * elementBytes, 0, side.numbers.y != 0 ? side.numbers.y : given.extent.height};
  };
  describe(given.from, whole.fromArray, whole.fromPosition, whole.from);
  describe(given.to, whole.toArray, whole.toPosition, whole.to);
  return checkedCopy(runtime, whole);
}

/// Queues nothing unless `describe` gives a checked copy for every index. `failed` is told the one that it refused.
template <typename Describe>
Status copyBatch(bool isValid, size_t count, size_t* failed, const Stream* stream, Describe describe) {
  return call([&](Runtime& runtime) {
    tellIfAsked(failed, SIZE_MAX);
    require(isValid && count != 0);
    std::vector<Copy> copies;
    for (size_t i = 0; i < count; ++i) {
      tellIfAsked(failed, i);
      copies.push_back(describe(runtime, i));
    }
    tellIfAsked(failed, SIZE_MAX);
    for (const Copy& copy : copies) // A batch may ask for its sources to be read during the call.
      transfer(runtime, copy, {stream, !runtime.allocations.find(copy.from.start)});
  });
}

Status copyToPeer3d(const PeerCopy3d* parameters, Ordering ordering = {}) {
  return copy(ordering, [&](Runtime& runtime) {
    const auto& [from, to, extent] = required(parameters);
    checkPeers(runtime, to.device, from.device);
    return checkedCopy(
        runtime, Copy3d{from.array, from.position, from.memory, to.array, to.position, to.memory, extent, Default});
  });
}

Status toSymbol(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind, Ordering ordering) {
  return copy(ordering,
              [&](Runtime& runtime) { return checkedCopyToSymbol(runtime, symbol, from, size, offset, kind); });
}

Status fromSymbol(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind, Ordering ordering) {
  return copy(ordering,
              [&](Runtime& runtime) { return checkedCopyFromSymbol(runtime, to, symbol, size, offset, kind); });
}

} // namespace

extern "C" {

Status hipMemcpy(void* to, const void* from, size_t size, CopyKind kind) { return copy1d(to, from, size, kind); }
Status hipMemcpyHtoD(void* to, const void* from, size_t size) { return copy1d(to, from, size, HostToDevice); }
Status hipMemcpyDtoH(void* to, const void* from, size_t size) { return copy1d(to, from, size, DeviceToHost); }
Status hipMemcpyDtoD(void* to, const void* from, size_t size) { return copy1d(to, from, size, DeviceToDevice); }

Status hipMemcpyWithStream(void* to, const void* from, size_t size, CopyKind kind, Stream* stream) {
  return copy1d(to, from, size, kind, {stream});
}
Status hipMemcpyAsync(void* to, const void* from, size_t size, CopyKind kind, Stream* stream) {
  return copy1d(to, from, size, kind, queuedOn(stream));
}
Status hipMemcpyHtoDAsync(void* to, const void* from, size_t size, Stream* stream) {
  return hipMemcpyAsync(to, from, size, HostToDevice, stream);
}
Status hipMemcpyDtoHAsync(void* to, const void* from, size_t size, Stream* stream) {
  return hipMemcpyAsync(to, from, size, DeviceToHost, stream);
}
Status hipMemcpyDtoDAsync(void* to, const void* from, size_t size, Stream* stream) {
  return hipMemcpyAsync(to, from, size, DeviceToDevice, stream);
}

/// The host does not wait, but the copy comes between the earlier and the later work of both devices.
Status hipMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t size) {
  return call([&](Runtime& runtime) {
    const Copy checked = checkedPeerCopy(runtime, to, toDevice, from, fromDevice, size);
    Stream& own = runtime.streams.nullOf(runtime.gpu());
    std::vector<Stream*> others;
    for (Gpu& gpu : runtime.gpus)
      if (&gpu != &own.gpu && (gpu.ordinal == toDevice || gpu.ordinal == fromDevice))
        others.push_back(&runtime.streams.nullOf(gpu));
    for (Stream* other : others)
      follow(runtime, own, *other);
    transfer(runtime, checked, queuedOn(nullptr));
    for (Stream* other : others)
      follow(runtime, *other, own);
  });
}
Status hipMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t size, Stream* stream) {
  return copy(queuedOn(stream),
              [&](Runtime& runtime) { return checkedPeerCopy(runtime, to, toDevice, from, fromDevice, size); });
}
Status hipMemcpy3DPeer(const PeerCopy3d* parameters) { return copyToPeer3d(parameters); }
Status hipMemcpy3DPeerAsync(const PeerCopy3d* parameters, Stream* stream) {
  return copyToPeer3d(parameters, queuedOn(stream));
}

/// The attributes only hint at how soon the sources are read.
Status hipMemcpyBatchAsync(void** to, void** from, const size_t* sizes, size_t count, const void* /*attributes*/,
                           const size_t* /*firstIndices*/, size_t /*attributeCount*/, size_t* failed, Stream* stream) {
  return copyBatch(to != nullptr && from != nullptr && sizes != nullptr, count, failed, stream,
                   [&](Runtime& runtime, size_t i) { return checkedCopy(runtime, to[i], from[i], sizes[i], Default); });
}

Status hipMemcpy3DBatchAsync(size_t count, const BatchedCopy3d* copies, size_t* failed, unsigned long long flags,
                             Stream* stream) {
  return copyBatch(copies != nullptr && flags == 0, count, failed, stream,
                   [&](Runtime& runtime, size_t i) { return checkedBatchedCopy(runtime, copies[i]); });
}

Status hipMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                   CopyKind kind) {
  return copy2d(boxAt(to, toPitch), boxAt(from, fromPitch), {width, height}, kind);
}
Status hipMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                        CopyKind kind, Stream* stream) {
  return copy2d(boxAt(to, toPitch), boxAt(from, fromPitch), {width, height}, kind, queuedOn(stream));
}

Status hipMemcpy3D(const Copy3d* parameters) { return copyAs(parameters); }
Status hipMemcpy3DAsync(const Copy3d* parameters, Stream* stream) { return copyAs(parameters, queuedOn(stream)); }

Status hipMemcpyParam2D(const DriverCopy2d* parameters) { return copyAs(parameters); }
Status hipMemcpyParam2DAsync(const DriverCopy2d* parameters, Stream* stream) {
  return copyAs(parameters, queuedOn(stream));
}
Status hipDrvMemcpy3D(const void* parameters) { return driverCopy3d(parameters); }
Status hipDrvMemcpy3DAsync(const void* parameters, Stream* stream) {
  return driverCopy3d(parameters, queuedOn(stream));
}

Status hipMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind) {
  return toSymbol(symbol, from, size, offset, kind, {});
}
Status hipMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind,
                              Stream* stream) {
  return toSymbol(symbol, from, size, offset, kind, queuedOn(stream));
}
Status hipMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind) {
  return fromSymbol(to, symbol, size, offset, kind, {});
}
Status hipMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind,
                                Stream* stream) {
  return fromSymbol(to, symbol, size, offset, kind, queuedOn(stream));
}

} // extern "C"
} // namespace drywave::hip
