#include "hip/api/call.h"
#include "hip/api/transfer.h"

namespace drywave::hip {

/// hipMemcpy3DParms.
struct Copy3d {
  void* fromArray;
  Position fromPosition;
  Pitched from;
  void* toArray;
  Position toPosition;
  Pitched to;
  Extent extent;
  CopyKind kind;
};

/// The pointers of one side of a copy in the style of the driver API. `type` says which of them counts.
struct Pointers {
  int type;
  void *host, *device, *array;

  void* chosen() const {
    const int hostType = programVersion() == 5 ? 0 : 1, arrayType = programVersion() == 5 ? 2 : 10;
    require(type != arrayType); // No call hands out arrays yet.
    return type == hostType ? host : device;
  }
};

/// hip_Memcpy2D.
struct DriverCopy2d {
  struct Side {
    size_t x, y;
    Pointers pointers;
    size_t pitch;

    Pitched box(size_t width) const { return pitched(pointers.chosen(), pitch != 0 ? pitch : width).at({x, y}); }
  } from, to;
  size_t width, height;
};

/// HIP_MEMCPY3D, whose numbers grew to 64 bits in HIP 6.
template <typename Number>
struct DriverCopy3d {
  struct Side {
    Number x, y, z, level;
    Pointers pointers;
    Number pitch, height;

    Pitched box() const { return Pitched{pointers.chosen(), pitch, pitch, height}.at({x, y, z}); }
  } from, to;
  Number width, height, depth;
};

namespace {

using enum CopyKind;

Status copy1d(void* to, const void* from, size_t size, CopyKind kind, Ordering ordering = {}) {
  return call([&](Runtime& runtime) { copy(runtime, to, from, size, kind, ordering); });
}

Status copy2d(Pitched to, Pitched from, Extent extent, CopyKind kind, Ordering ordering = {}) {
  return call([&](Runtime& runtime) { copy(runtime, to, from, extent, kind, ordering); });
}

Status copy3d(const Copy3d* parameters, Ordering ordering = {}) {
  return call([&](Runtime& runtime) {
    const Copy3d& box = required(parameters);
    require(box.fromArray == nullptr && box.toArray == nullptr);
    copy(runtime, box.to.at(box.toPosition), box.from.at(box.fromPosition), box.extent, box.kind, ordering);
  });
}

Status driverCopy2d(const DriverCopy2d* parameters, Ordering ordering = {}) {
  return call([&](Runtime& runtime) {
    const auto& [from, to, width, height] = required(parameters);
    copy(runtime, to.box(width), from.box(width), {width, height}, Default, ordering);
  });
}

template <typename Number>
Status driverCopy3dOf(const void* parameters, Ordering ordering) {
  return call([&](Runtime& runtime) {
    const auto& [from, to, width, height, depth] = required(static_cast<const DriverCopy3d<Number>*>(parameters));
    copy(runtime, to.box(), from.box(), {width, height, depth}, Default, ordering);
  });
}

Status driverCopy3d(const void* parameters, Ordering ordering = {}) {
  return (programVersion() == 5 ? driverCopy3dOf<uint32_t> : driverCopy3dOf<size_t>)(parameters, ordering);
}

void* partOfSymbol(Runtime& runtime, const void* symbol, size_t offset, size_t size) {
  const device::Global variable = Registry::get().variable(runtime.device, symbol);
  require(offset <= variable.size && size <= variable.size - offset);
  return static_cast<uint8_t*>(variable.address) + offset;
}

Status toSymbol(const void* symbol, const void* from, size_t size, size_t offset, CopyKind kind, Ordering ordering) {
  return call([&](Runtime& runtime) {
    require(kind != HostToHost && kind != DeviceToHost, Status::InvalidMemcpyDirection);
    copy(runtime, partOfSymbol(runtime, symbol, offset, size), from, size, kind, ordering);
  });
}

Status fromSymbol(void* to, const void* symbol, size_t size, size_t offset, CopyKind kind, Ordering ordering) {
  return call([&](Runtime& runtime) {
    require(kind != HostToHost && kind != HostToDevice, Status::InvalidMemcpyDirection);
    copy(runtime, to, partOfSymbol(runtime, symbol, offset, size), size, kind, ordering);
  });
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
  return toDevice == 0 && fromDevice == 0 ? hipMemcpyDtoD(to, from, size) : endCall(Status::InvalidDevice);
}
Status hipMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t size, Stream* stream) {
  return toDevice == 0 && fromDevice == 0 ? hipMemcpyDtoDAsync(to, from, size, stream) : endCall(Status::InvalidDevice);
}

Status hipMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                   CopyKind kind) {
  return copy2d(pitched(to, toPitch), pitched(from, fromPitch), {width, height}, kind);
}
Status hipMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width, size_t height,
                        CopyKind kind, Stream* stream) {
  return copy2d(pitched(to, toPitch), pitched(from, fromPitch), {width, height}, kind, queuedOn(stream));
}

Status hipMemcpy3D(const Copy3d* parameters) { return copy3d(parameters); }
Status hipMemcpy3DAsync(const Copy3d* parameters, Stream* stream) { return copy3d(parameters, queuedOn(stream)); }

Status hipMemcpyParam2D(const DriverCopy2d* parameters) { return driverCopy2d(parameters); }
Status hipMemcpyParam2DAsync(const DriverCopy2d* parameters, Stream* stream) {
  return driverCopy2d(parameters, queuedOn(stream));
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
