// Every copy and fill is one of boxes: rows of bytes, in slices of rows.
#pragma once

#include <cstddef>
#include <cstdint>

namespace drywave::hip {

/// hipExtent. The width is in bytes, except where a program describes an array.
struct Extent {
  size_t width, height = 1, depth = 1;

  bool isEmpty() const { return width == 0 || height == 0 || depth == 0; }
};

/// hipPos.
struct Position {
  size_t x = 0, y = 0, z = 0;
};

/// Where a box lies in memory. Both pitches are in bytes.
struct Box {
  void* start;
  size_t pitch, slicePitch = 0;

  uint8_t* row(size_t y, size_t z) const { return static_cast<uint8_t*>(start) + z * slicePitch + y * pitch; }
};

inline Box boxAt(const void* start, size_t pitch) { return {const_cast<void*>(start), pitch}; }

/// hipPitchedPtr.
struct Pitched {
  void* start;
  size_t pitch, width = 0, height = 0;

  Box box() const { return {start, pitch, pitch * height}; }
};

} // namespace drywave::hip
