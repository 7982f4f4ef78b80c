// Turns the many ways in which a program describes a copy or fill into one checked value, and submits that.
#pragma once

#include "hip/runtime.h"

namespace drywave::hip {

/// hipMemcpy3DParms. Positions and the extent count an array's elements, and otherwise bytes.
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

enum class MemoryClass : uint8_t { Host, Device, Array };
/// Its hipMemoryType, which HIP 6 renumbered.
int memoryTypeOf(MemoryClass memory);

/// The pointers of one side of a copy in the style of the driver API. `type` says which of them counts.
struct Pointers {
  int type;
  void *host, *device, *array;
};

/// hip_Memcpy2D.
struct DriverCopy2d {
  struct Side {
    size_t x, y;
    Pointers pointers;
    size_t pitch;
  } from, to;
  size_t width, height;
};

/// HIP_MEMCPY3D, whose numbers grew from 32 to 64 bits in HIP 6.
template <typename Number>
struct DriverCopy3dOf {
  struct Side {
    Number x, y, z, level;
    Pointers pointers;
    Number pitch, height;
  } from, to;
  Number width, height, depth;
};
using DriverCopy3d = DriverCopy3dOf<size_t>;

/// From the layout of the program's version.
DriverCopy3d readDriverCopy3d(const void* parameters);

/// An array's elements, as plain memory.
struct ArrayView {
  Box box;
  Extent extent; ///< Its width in bytes, and at least 1 each way.
  size_t elementBytes;
};

/// Refuses a handle that is no array's.
ArrayView viewOfArray(Runtime& runtime, const void* array);
/// Where a box lies in an array, from a position whose x is in bytes. Refuses one that leaves the array.
Box partOfArray(const ArrayView& array, Position position, Extent extent);

// Each of these refuses a box that leaves its allocation or touches freed memory.
Copy checkedCopy(Runtime& runtime, Box to, Box from, Extent extent, CopyKind kind);
Copy checkedCopy(Runtime& runtime, void* to, const void* from, size_t size, CopyKind kind);
Copy checkedCopy(Runtime& runtime, const Copy3d& parameters);
Copy checkedCopy(Runtime& runtime, const DriverCopy2d& parameters);
Copy checkedCopy(Runtime& runtime, const DriverCopy3d& parameters);
Copy checkedCopyToSymbol(Runtime& runtime, const void* symbol, const void* from, size_t size, size_t offset,
                         CopyKind kind);
Copy checkedCopyFromSymbol(Runtime& runtime, void* to, const void* symbol, size_t size, size_t offset, CopyKind kind);
Fill checkedFill(Runtime& runtime, Box to, Extent extent, uint32_t value, unsigned valueBytes);

/// Where a transfer is queued, and whether the call is one that waits.
struct Ordering {
  const Stream* stream = nullptr;
  bool waits = true;
};

inline Ordering queuedOn(const Stream* stream) { return {stream, false}; }

/// Makes `stream` wait for all that new work on `other` would wait for.
void follow(Runtime& runtime, Stream& stream, Stream& other);

/// As in AMD's runtime, a copy to memory that no device knows is never left running, nor is one of a single row from
/// such memory. And no call waits for a transfer that touches only device memory.
void transfer(Runtime& runtime, const Copy& copy, Ordering ordering);
void transfer(Runtime& runtime, const Fill& fill, Ordering ordering);

} // namespace drywave::hip
