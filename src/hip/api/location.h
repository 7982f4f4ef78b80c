#pragma once

#include "hip/notes.h"
#include "hip/runtime.h"

namespace drywave::hip {

/// hipMemLocation.
struct Location {
  static constexpr int onDevice = 1;

  int type, id;

  Gpu& gpu(Runtime& runtime, Status noSuchDevice = Status::InvalidValue) const {
    require(type == onDevice);
    require(runtime.gpus.has(id), noSuchDevice);
    return runtime.gpus[id];
  }

  /// The other types all name the host, or a part of it.
  int ordinal() const { return type == onDevice ? id : type > onDevice ? hostOrdinal : noOrdinal; }
};

/// hipMemAccessDesc.
struct AccessRule {
  Location location;
  Access access;

  bool isValid() const { return access == Access::None || access == Access::Read || access == Access::ReadWrite; }
};

/// The only hipMemAllocationType.
inline constexpr int pinnedAllocation = 1;
/// The only hipMemAllocationHandleType on Linux.
inline constexpr int descriptorHandle = 1;

/// Before HIP 7 programs pass the address of a descriptor, and since then the descriptor in the place of an address.
MemoryFile importFile(const int* shared);

} // namespace drywave::hip
