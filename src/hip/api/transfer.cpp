#include "hip/api/transfer.h"

#include "hip/api/call.h"
#include "hip/notes.h"

#include <climits>

namespace drywave::hip {
namespace {

using enum CopyKind;

size_t multiplyAdd(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

size_t offsetOf(const Box& box, Position position) {
  return multiplyAdd(position.z, box.slicePitch, multiplyAdd(position.y, box.pitch, position.x));
}

bool fits(size_t start, size_t size, size_t limit) { return start <= limit && size <= limit - start; }

/// Whether that many bytes are in memory that a device knows. Neighbouring mappings count as one piece.
bool isKnown(const Allocations& allocations, const uint8_t* start, size_t bytes) {
  std::optional<Buffer> buffer = allocations.find(start);
  if (!buffer) {
    require(!allocations.isDangling(start));
    return false;
  }
  while (!buffer->holds(start, bytes)) {
    require(buffer->origin == Buffer::Origin::Mapped);
    buffer = allocations.find(reinterpret_cast<void*>(buffer->end()));
    require(buffer && buffer->origin == Buffer::Origin::Mapped);
  }
  return true;
}

bool isKnown(const Allocations& allocations, const Box& box, Extent extent) {
  require(box.start != nullptr);
  require(extent.depth == 1 || multiplyAdd(extent.height - 1, box.pitch, extent.width) <= box.slicePitch);
  return isKnown(allocations, box.row(0, 0), offsetOf(box, {extent.width, extent.height - 1, extent.depth - 1}));
}

/// A position must not carry a box out of its allocation, where it would pass for host memory.
Box partOf(Runtime& runtime, const Box& whole, Position position, Extent extent) {
  require(whole.start != nullptr && fits(position.x, extent.width, whole.pitch));
  require(whole.slicePitch == 0 || fits(position.y, extent.height, whole.slicePitch / whole.pitch));
  const size_t offset = offsetOf(whole, position);
  isKnown(runtime.allocations, whole.row(0, 0), multiplyAdd(1, offset, 1));
  return {whole.row(0, 0) + offset, whole.pitch, whole.slicePitch};
}

Box sideOf(Runtime& runtime, const DriverCopy3d::Side& side, Extent extent) {
  const auto& [type, host, device, array] = side.pointers;
  const Position position{side.x, side.y, side.z};
  if (type == memoryTypeOf(MemoryClass::Array))
    return partOfArray(viewOfArray(runtime, array), position, extent);
  const size_t pitch = side.pitch != 0 ? side.pitch : multiplyAdd(1, side.x, extent.width);
  require(pitch < INT_MAX || extent.height * extent.depth == 1);
  const size_t height = side.height != 0 ? side.height : multiplyAdd(1, side.y, extent.height);
  return partOf(runtime,
                {type == memoryTypeOf(MemoryClass::Host) ? host : device, pitch, multiplyAdd(pitch, height, 0)},
                position, extent);
}

Box sideOf(Runtime& runtime, const std::optional<ArrayView>& array, const Pitched& memory, Position position,
           Extent extent) {
  if (array)
    return partOfArray(*array, {multiplyAdd(position.x, array->elementBytes, 0), position.y, position.z}, extent);
  // A lone slice needs no height, and programs leave it out or get it wrong.
  const bool isFlat = extent.depth == 1 && position.z == 0;
  return partOf(runtime, isFlat ? boxAt(memory.start, memory.pitch) : memory.box(), position, extent);
}

std::optional<ArrayView> arrayOrMemory(Runtime& runtime, const void* array, const Pitched& memory) {
  require((array == nullptr) != (memory.start == nullptr));
  if (array != nullptr)
    return viewOfArray(runtime, array);
  require(memory.width <= memory.pitch, Status::InvalidPitchValue);
  require(memory.pitch < INT_MAX);
  return std::nullopt;
}

void* partOfSymbol(Runtime& runtime, const void* symbol, size_t offset, size_t size) {
  const device::Global variable = Registry::get().variable(runtime.gpu(), symbol);
  require(fits(offset, size, variable.size));
  return static_cast<uint8_t*>(variable.address) + offset;
}

/// Whether a call that otherwise waits leaves a transfer of this memory running.
bool needsNoWait(Runtime& runtime, const std::optional<Buffer>& buffer) {
  return buffer && !buffer->isOnHost() && buffer->device == runtime.gpu().ordinal &&
         !buffer->notes->synchronizesTransfers;
}

/// AMD's runtime makes a copy on the device that holds the memory. If that is not the stream's, this is its null
/// stream.
Stream* foreignOwner(Runtime& runtime, const Stream& stream, const std::optional<Buffer>& to,
                     const std::optional<Buffer>& from) {
  const auto ownerOf = [](const std::optional<Buffer>& buffer) {
    return buffer && !buffer->isOnHost() ? buffer->device : hostOrdinal;
  };
  const int owner = std::max(ownerOf(to), ownerOf(from)), other = std::min(ownerOf(to), ownerOf(from));
  if (owner == hostOrdinal || owner == stream.gpu.ordinal || (other != owner && other != hostOrdinal) ||
      stream.capture())
    return nullptr;
  return &runtime.streams.nullOf(runtime.gpus[owner]);
}

} // namespace

int memoryTypeOf(MemoryClass memory) {
  constexpr std::array sinceHip6{1, 2, 10};
  return programVersion() == 5 ? std::to_underlying(memory) : sinceHip6[std::to_underlying(memory)];
}

DriverCopy3d readDriverCopy3d(const void* parameters) {
  if (programVersion() != 5)
    return required(static_cast<const DriverCopy3d*>(parameters));
  const auto& [from, to, width, height, depth] = required(static_cast<const DriverCopy3dOf<uint32_t>*>(parameters));
  const auto widen = [](const auto& side) {
    return DriverCopy3d::Side{side.x, side.y, side.z, side.level, side.pointers, side.pitch, side.height};
  };
  return {widen(from), widen(to), width, height, depth};
}

Box partOfArray(const ArrayView& array, Position position, Extent extent) {
  require(fits(position.x, extent.width, array.extent.width) && fits(position.y, extent.height, array.extent.height) &&
          fits(position.z, extent.depth, array.extent.depth));
  return {array.box.row(position.y, position.z) + position.x, array.box.pitch, array.box.slicePitch};
}

Copy checkedCopy(Runtime& runtime, Box to, Box from, Extent extent, CopyKind kind) {
  require((kind >= HostToHost && kind <= Default) || kind == WithoutKernels, Status::InvalidMemcpyDirection);
  if (!extent.isEmpty()) {
    require(to.start != nullptr && from.start != nullptr);
    require(extent.width <= std::min(to.pitch, from.pitch), Status::InvalidPitchValue);
    const bool toKnown = isKnown(runtime.allocations, to, extent),
               fromKnown = isKnown(runtime.allocations, from, extent);
    require(toKnown || fromKnown || kind == HostToHost || kind == Default);
  }
  return {to, from, extent, kind};
}

Copy checkedCopy(Runtime& runtime, void* to, const void* from, size_t size, CopyKind kind) {
  return checkedCopy(runtime, boxAt(to, size), boxAt(from, size), {size}, kind);
}

Copy checkedCopy(Runtime& runtime, const Copy3d& parameters) {
  const std::optional<ArrayView> to = arrayOrMemory(runtime, parameters.toArray, parameters.to),
                                 from = arrayOrMemory(runtime, parameters.fromArray, parameters.from);
  require(!to || !from || to->elementBytes == from->elementBytes);
  Extent extent = parameters.extent;
  extent.width = multiplyAdd(extent.width, to ? to->elementBytes : from ? from->elementBytes : 1, 0);
  if (extent.isEmpty())
    return checkedCopy(runtime, {}, {}, extent, parameters.kind);
  return checkedCopy(runtime, sideOf(runtime, to, parameters.to, parameters.toPosition, extent),
                     sideOf(runtime, from, parameters.from, parameters.fromPosition, extent), extent, parameters.kind);
}

Copy checkedCopy(Runtime& runtime, const DriverCopy2d& parameters) {
  const auto deepen = [](const DriverCopy2d::Side& side) {
    return DriverCopy3d::Side{.x = side.x, .y = side.y, .pointers = side.pointers, .pitch = side.pitch};
  };
  return checkedCopy(
      runtime, DriverCopy3d{deepen(parameters.from), deepen(parameters.to), parameters.width, parameters.height, 1});
}

Copy checkedCopy(Runtime& runtime, const DriverCopy3d& parameters) {
  const Extent extent{parameters.width, parameters.height, parameters.depth};
  if (extent.isEmpty())
    return {.extent = extent};
  return checkedCopy(runtime, sideOf(runtime, parameters.to, extent), sideOf(runtime, parameters.from, extent), extent,
                     Default);
}

Copy checkedCopyToSymbol(Runtime& runtime, const void* symbol, const void* from, size_t size, size_t offset,
                         CopyKind kind) {
  require(kind != HostToHost && kind != DeviceToHost, Status::InvalidMemcpyDirection);
  return checkedCopy(runtime, partOfSymbol(runtime, symbol, offset, size), from, size, kind);
}

Copy checkedCopyFromSymbol(Runtime& runtime, void* to, const void* symbol, size_t size, size_t offset, CopyKind kind) {
  require(kind != HostToHost && kind != HostToDevice, Status::InvalidMemcpyDirection);
  return checkedCopy(runtime, to, partOfSymbol(runtime, symbol, offset, size), size, kind);
}

Fill checkedFill(Runtime& runtime, Box to, Extent extent, uint32_t value, unsigned valueBytes) {
  require(extent.isEmpty() || (extent.width <= to.pitch && isKnown(runtime.allocations, to, extent)));
  return {to, extent, value, valueBytes};
}

void follow(Runtime& runtime, Stream& stream, Stream& other) {
  for (const Marker& marker : runtime.streams.unfinished(other))
    runtime.submit(stream, Task{[marker] { marker.wait(); }});
}

void transfer(Runtime& runtime, const Copy& copy, Ordering ordering) {
  const std::shared_ptr<Stream> stream = runtime.streams.find(ordering.stream);
  if (copy.extent.isEmpty())
    return;
  const std::optional<Buffer> to = runtime.allocations.find(copy.to.start),
                              from = runtime.allocations.find(copy.from.start);
  Stream* const owner = foreignOwner(runtime, *stream, to, from);
  if (owner != nullptr)
    follow(runtime, *stream, *owner);
  const Marker end = runtime.submit(*stream, copy);
  if (owner != nullptr)
    runtime.streams.enqueue(*owner, [end] { end.wait(); });

  const bool isLine = copy.extent.height * copy.extent.depth == 1;
  const bool mustEnd = !to || (!from && isLine);
  const bool mayRunOn = isLine && needsNoWait(runtime, to) && needsNoWait(runtime, from) && ordering.stream == nullptr;
  if (mustEnd || (ordering.waits && !mayRunOn))
    runtime.wait(end);
}

void transfer(Runtime& runtime, const Fill& fill, Ordering ordering) {
  const std::shared_ptr<Stream> stream = runtime.streams.find(ordering.stream);
  if (fill.extent.isEmpty())
    return;
  const std::optional<Buffer> to = runtime.allocations.find(fill.to.start);
  const Marker end = runtime.submit(*stream, fill);
  const bool mayRunOn = needsNoWait(runtime, to) && to->pointer() == fill.to.start;
  if (ordering.waits && !mayRunOn)
    runtime.wait(end);
}

} // namespace drywave::hip
