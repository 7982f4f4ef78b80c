#include "hip/api/transfer.h"

#include <algorithm>
#include <cstring>

namespace drywave::hip {
namespace {

bool isEmpty(Extent extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

size_t multiplyAdd(size_t a, size_t b, size_t c) {
  size_t result = 0;
  require(!__builtin_mul_overflow(a, b, &result) && !__builtin_add_overflow(result, c, &result));
  return result;
}

/// Whether the box is in memory that the device knows. One that runs out of such memory, or was freed, is refused.
bool isOnDevice(const device::Memory& memory, Pitched box, Extent extent) {
  require(box.start != nullptr);
  require(extent.width <= box.pitch, Status::InvalidPitchValue);
  require(extent.depth == 1 || extent.height <= box.height);
  const size_t bytes =
      multiplyAdd(multiplyAdd(extent.depth - 1, box.height, extent.height - 1), box.pitch, extent.width);
  const auto address = reinterpret_cast<uint64_t>(box.start);

  const std::optional<device::Allocation> allocation = memory.find(box.start);
  require(allocation ? bytes <= allocation->end() - address : !memory.reserves(address));
  return allocation.has_value();
}

template <typename Action>
void submitForEachRow(Runtime& runtime, Extent extent, Ordering ordering, Action action) {
  const Marker end = runtime.streams.submit(ordering.stream, [=] {
    for (size_t z = 0; z < extent.depth; ++z)
      for (size_t y = 0; y < extent.height; ++y)
        action(y, z);
  });
  if (ordering.waits)
    runtime.wait(end);
}

template <size_t Bytes>
void fillRow(uint8_t* row, size_t width, uint32_t value) {
  for (size_t x = 0; x < width; x += Bytes)
    std::memcpy(row + x, &value, Bytes);
}

} // namespace

Pitched Pitched::at(Position position) const {
  require(start != nullptr);
  return {row(position.y, position.z) + position.x, pitch, width, height};
}

void copy(Runtime& runtime, Pitched to, Pitched from, Extent extent, CopyKind kind, Ordering ordering) {
  using enum CopyKind;
  require((kind >= HostToHost && kind <= Default) || kind == WithoutKernels, Status::InvalidMemcpyDirection);
  if (isEmpty(extent))
    return;
  const bool toDevice = isOnDevice(runtime.device.memory(), to, extent);
  const bool fromDevice = isOnDevice(runtime.device.memory(), from, extent);
  require(toDevice || fromDevice || kind == HostToHost || kind == Default);

  ordering.waits |= !toDevice || !fromDevice;
  submitForEachRow(runtime, extent, ordering,
                   [=](size_t y, size_t z) { std::memmove(to.row(y, z), from.row(y, z), extent.width); });
}

void fill(Runtime& runtime, Pitched to, Extent extent, uint32_t value, unsigned valueBytes, Ordering ordering) {
  if (isEmpty(extent))
    return;
  require(extent.width <= to.pitch && isOnDevice(runtime.device.memory(), to, extent));
  const auto repeat = valueBytes == 1 ? fillRow<1> : valueBytes == 2 ? fillRow<2> : fillRow<4>;
  submitForEachRow(runtime, extent, ordering, [=](size_t y, size_t z) { repeat(to.row(y, z), extent.width, value); });
}

} // namespace drywave::hip
