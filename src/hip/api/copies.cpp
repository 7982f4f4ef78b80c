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

/// One that waits comes after the earlier work of both devices.
Status copyToPeer(void* to, int toDevice, const void* from, int fromDevice, size_t size, Ordering ordering = {}) {
  return copy(ordering, [&](Runtime& runtime) {
    checkPeers(runtime, toDevice, fromDevice);
    for (const int ordinal : {toDevice, fromDevice})
      if (ordering.waits && ordinal != runtime.gpu().ordinal)
        runtime.streams.synchronize(runtime.streams.nullOf(runtime.gpus[ordinal]));
    return checkedCopy(runtime, to, from, size, DeviceToDevice);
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

Status hipMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t size) {
  return copyToPeer(to, toDevice, from, fromDevice, size);
}
Status hipMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t size, Stream* stream) {
  return copyToPeer(to, toDevice, from, fromDevice, size, queuedOn(stream));
}
Status hipMemcpy3DPeer(const PeerCopy3d* parameters) { return copyToPeer3d(parameters); }
Status hipMemcpy3DPeerAsync(const PeerCopy3d* parameters, Stream* stream) {
  return copyToPeer3d(parameters, queuedOn(stream));
}

/// The attributes only hint at how soon the sources are read.
Status hipMemcpyBatchAsync(void** to, void** from, const size_t* sizes, size_t count, const void* /*attributes*/,
                           const size_t* /*firstIndices*/, size_t /*attributeCount*/, size_t* failed, Stream* stream) {
  return call([&](Runtime& runtime) {
    tellIfAsked(failed, SIZE_MAX);
    require(to != nullptr && from != nullptr && sizes != nullptr && count != 0);
    std::vector<Copy> copies;
    for (size_t i = 0; i < count; ++i) {
      tellIfAsked(failed, i);
      copies.push_back(checkedCopy(runtime, to[i], from[i], sizes[i], Default));
    }
    tellIfAsked(failed, SIZE_MAX);
    for (const Copy& copy : copies)
      transfer(runtime, copy, queuedOn(stream));
  });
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
