#include "hip/api/call.h"
#include "hip/api/transfer.h"

namespace drywave::hip {
namespace {

/// `count` is in values, and `pitch` in bytes.
template <typename T>
Status fillRows(void* to, size_t pitch, T value, size_t count, size_t rows, Ordering ordering = {}) {
  return call([&](Runtime& runtime) {
    require(count <= SIZE_MAX / sizeof(T));
    transfer(runtime, checkedFill(runtime, boxAt(to, pitch), {count * sizeof(T), rows}, value, sizeof(T)), ordering);
  });
}

template <typename T>
Status fillRow(void* to, T value, size_t count, Ordering ordering = {}) {
  return fillRows(to, count * sizeof(T), value, count, 1, ordering);
}

Status fillBox(Pitched to, int value, Extent extent, Ordering ordering = {}) {
  return call([&](Runtime& runtime) {
    require(extent.isEmpty() || to.height == 0 || extent.height <= to.height);
    transfer(runtime, checkedFill(runtime, to.box(), extent, value, 1), ordering);
  });
}

} // namespace

extern "C" {

Status hipMemset(void* to, int value, size_t size) { return fillRow<uint8_t>(to, value, size); }
Status hipMemsetD8(void* to, uint8_t value, size_t count) { return fillRow(to, value, count); }
Status hipMemsetD16(void* to, uint16_t value, size_t count) { return fillRow(to, value, count); }
Status hipMemsetD32(void* to, uint32_t value, size_t count) { return fillRow(to, value, count); }

Status hipMemsetAsync(void* to, int value, size_t size, Stream* stream) {
  return fillRow<uint8_t>(to, value, size, queuedOn(stream));
}
Status hipMemsetD8Async(void* to, uint8_t value, size_t count, Stream* stream) {
  return fillRow(to, value, count, queuedOn(stream));
}
Status hipMemsetD16Async(void* to, uint16_t value, size_t count, Stream* stream) {
  return fillRow(to, value, count, queuedOn(stream));
}
Status hipMemsetD32Async(void* to, uint32_t value, size_t count, Stream* stream) {
  return fillRow(to, value, count, queuedOn(stream));
}

Status hipMemset2D(void* to, size_t pitch, int value, size_t width, size_t height) {
  return fillRows<uint8_t>(to, pitch, value, width, height);
}
Status hipMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, Stream* stream) {
  return fillRows<uint8_t>(to, pitch, value, width, height, queuedOn(stream));
}

Status hipMemsetD2D8(void* to, size_t pitch, uint8_t value, size_t count, size_t rows) {
  return fillRows(to, pitch, value, count, rows);
}
Status hipMemsetD2D8Async(void* to, size_t pitch, uint8_t value, size_t count, size_t rows, Stream* stream) {
  return fillRows(to, pitch, value, count, rows, queuedOn(stream));
}
Status hipMemsetD2D16(void* to, size_t pitch, uint16_t value, size_t count, size_t rows) {
  return fillRows(to, pitch, value, count, rows);
}
Status hipMemsetD2D16Async(void* to, size_t pitch, uint16_t value, size_t count, size_t rows, Stream* stream) {
  return fillRows(to, pitch, value, count, rows, queuedOn(stream));
}
Status hipMemsetD2D32(void* to, size_t pitch, uint32_t value, size_t count, size_t rows) {
  return fillRows(to, pitch, value, count, rows);
}
Status hipMemsetD2D32Async(void* to, size_t pitch, uint32_t value, size_t count, size_t rows, Stream* stream) {
  return fillRows(to, pitch, value, count, rows, queuedOn(stream));
}

Status hipMemset3D(Pitched to, int value, Extent extent) { return fillBox(to, value, extent); }
Status hipMemset3DAsync(Pitched to, int value, Extent extent, Stream* stream) {
  return fillBox(to, value, extent, queuedOn(stream));
}

} // extern "C"
} // namespace drywave::hip
