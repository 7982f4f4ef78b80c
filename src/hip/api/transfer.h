// Every copy and fill is one of boxes: rows of bytes, in slices of rows.
#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

enum class CopyKind : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default, WithoutKernels = 1024 };

/// hipExtent. The width is in bytes.
struct Extent {
  size_t width, height = 1, depth = 1;
};

/// hipPos.
struct Position {
  size_t x = 0, y = 0, z = 0;
};

/// hipPitchedPtr: where a box lies in memory.
struct Pitched {
  void* start;
  size_t pitch, width = 0, height = 0;

  Pitched at(Position position) const;
  uint8_t* row(size_t y, size_t z) const { return static_cast<uint8_t*>(start) + (z * height + y) * pitch; }
};

inline Pitched pitched(const void* start, size_t pitch) { return {const_cast<void*>(start), pitch}; }

/// Where a transfer is queued, and whether the call waits for it.
struct Ordering {
  const Stream* stream = nullptr;
  bool waits = true;
};

inline Ordering queuedOn(const Stream* stream) { return {stream, false}; }

/// As on hardware, a copy to or from memory that the device does not know is never left running.
void copy(Runtime& runtime, Pitched to, Pitched from, Extent extent, CopyKind kind, Ordering ordering);

inline void copy(Runtime& runtime, void* to, const void* from, size_t size, CopyKind kind, Ordering ordering) {
  copy(runtime, pitched(to, size), pitched(from, size), {size}, kind, ordering);
}

/// Repeats the low `valueBytes` of `value` along each row.
void fill(Runtime& runtime, Pitched to, Extent extent, uint32_t value, unsigned valueBytes, Ordering ordering);

} // namespace drywave::hip
