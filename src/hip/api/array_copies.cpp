// Copies to and from arrays, but for those that take a structure of parameters. Offsets and widths are in bytes.
#include "hip/api/call.h"
#include "hip/api/transfer.h"
#include "hip/texture/array.h"

namespace drywave::hip {
namespace {

using enum CopyKind;

/// One side of a copy: a place in an array, or rows of plain memory.
struct Side {
  const void* handle;
  bool isArray;
  Position position;
  size_t pitch = 0;

  Box box(Runtime& runtime, Extent extent) const {
    return isArray ? partOfArray(viewOfArray(runtime, handle), position, extent) : boxAt(handle, pitch);
  }
};

Side inArray(const Array* array, size_t x, size_t y = 0) { return {array, true, {x, y}}; }
Side inMemory(const void* start, size_t pitch) { return {start, false, {}, pitch}; }

Status copyRows(Side to, Side from, Extent extent, CopyKind kind, Ordering ordering = {}) {
  return call([&](Runtime& runtime) {
    for (const Side& side : {to, from}) {
      require(side.handle != nullptr, side.isArray ? Status::InvalidHandle : Status::InvalidValue);
      require(side.isArray || side.pitch != 0, Status::InvalidPitchValue);
    }
    transfer(runtime, checkedCopy(runtime, to.box(runtime, extent), from.box(runtime, extent), extent, kind), ordering);
  });
}

Status copyRow(Side to, Side from, size_t size, Ordering ordering = {}) {
  return call([&](Runtime& runtime) {
    transfer(runtime, checkedCopy(runtime, to.box(runtime, {size}), from.box(runtime, {size}), {size}, Default),
             ordering);
  });
}

/// Copies bytes that run on from each row of the array into the next.
Status copyRun(const Array* array, Position position, const void* memory, size_t size, CopyKind kind, bool toArray) {
  return call([&](Runtime& runtime) {
    const ArrayView view = viewOfArray(runtime, array);
    const size_t width = view.extent.width;
    require(memory != nullptr && position.x < width && position.y < view.extent.height &&
            size <= (view.extent.height - position.y) * width - position.x);

    std::vector<Copy> pieces;
    for (size_t done = 0; done < size;) {
      const size_t left = size - done;
      const Extent extent =
          position.x == 0 && left >= width ? Extent{width, left / width} : Extent{std::min(left, width - position.x)};
      const Box inside = partOfArray(view, position, extent);
      const Box outside = boxAt(static_cast<const uint8_t*>(memory) + done, extent.width);
      pieces.push_back(checkedCopy(runtime, toArray ? inside : outside, toArray ? outside : inside, extent, kind));
      done += extent.width * extent.height;
      position = {0, position.y + extent.height};
    }
    for (const Copy& piece : pieces)
      transfer(runtime, piece, {});
  });
}

} // namespace

ArrayView viewOfArray(Runtime& runtime, const void* array) {
  const device::Image image =
      runtime.part<Arrays>().plain.find(static_cast<const Array*>(array), Status::InvalidValue)->image;
  return {{image.row(0, 0), image.rowBytes, image.sliceBytes()},
          {size_t{image.size.x} * image.texel.bytes(), image.size.y, image.size.z},
          image.texel.bytes()};
}

extern "C" {

Status hipMemcpy2DToArray(Array* to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
                          CopyKind kind) {
  return copyRows(inArray(to, x, y), inMemory(from, pitch), {width, height}, kind);
}
Status hipMemcpy2DToArrayAsync(Array* to, size_t x, size_t y, const void* from, size_t pitch, size_t width,
                               size_t height, CopyKind kind, Stream* stream) {
  return copyRows(inArray(to, x, y), inMemory(from, pitch), {width, height}, kind, queuedOn(stream));
}

Status hipMemcpy2DFromArray(void* to, size_t pitch, const Array* from, size_t x, size_t y, size_t width, size_t height,
                            CopyKind kind) {
  return copyRows(inMemory(to, pitch), inArray(from, x, y), {width, height}, kind);
}
Status hipMemcpy2DFromArrayAsync(void* to, size_t pitch, const Array* from, size_t x, size_t y, size_t width,
                                 size_t height, CopyKind kind, Stream* stream) {
  return copyRows(inMemory(to, pitch), inArray(from, x, y), {width, height}, kind, queuedOn(stream));
}

Status hipMemcpy2DArrayToArray(Array* to, size_t toX, size_t toY, const Array* from, size_t fromX, size_t fromY,
                               size_t width, size_t height, CopyKind kind) {
  return copyRows(inArray(to, toX, toY), inArray(from, fromX, fromY), {width, height}, kind);
}

Status hipMemcpyToArray(Array* to, size_t x, size_t y, const void* from, size_t size, CopyKind kind) {
  return copyRun(to, {x, y}, from, size, kind, true);
}
Status hipMemcpyFromArray(void* to, const Array* from, size_t x, size_t y, size_t size, CopyKind kind) {
  return copyRun(from, {x, y}, to, size, kind, false);
}

Status hipMemcpyHtoA(Array* to, size_t x, const void* from, size_t size) {
  return copyRow(inArray(to, x), inMemory(from, size), size);
}
Status hipMemcpyHtoAAsync(Array* to, size_t x, const void* from, size_t size, Stream* stream) {
  return copyRow(inArray(to, x), inMemory(from, size), size, queuedOn(stream));
}
Status hipMemcpyAtoH(void* to, const Array* from, size_t x, size_t size) {
  return copyRow(inMemory(to, size), inArray(from, x), size);
}
Status hipMemcpyAtoHAsync(void* to, const Array* from, size_t x, size_t size, Stream* stream) {
  return copyRow(inMemory(to, size), inArray(from, x), size, queuedOn(stream));
}
Status hipMemcpyAtoA(Array* to, size_t toX, const Array* from, size_t fromX, size_t size) {
  return copyRow(inArray(to, toX), inArray(from, fromX), size);
}

} // extern "C"
} // namespace drywave::hip
