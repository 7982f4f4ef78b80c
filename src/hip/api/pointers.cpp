// What a program can ask about a pointer.
#include "hip/api/call.h"
#include "hip/reporting.h"

namespace drywave::hip {

/// hipPointerAttribute_t.
struct PointerAttributes {
  int type, device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
};

/// hipPointer_attribute.
enum class PointerAttribute : int {
  Context = 1,
  MemoryType,
  DevicePointer,
  HostPointer,
  BufferId = 7,
  IsManaged,
  DeviceOrdinal,
  RangeStart = 11,
  RangeSize,
  Mapped,
};

namespace {

using device::MemoryKind;

device::Allocation allocationAt(Runtime& runtime, const void* pointer, Status otherwise = Status::InvalidValue) {
  const std::optional<device::Allocation> allocation = runtime.device.memory().find(pointer);
  require(allocation.has_value(), otherwise);
  return *allocation;
}

PointerAttributes attributesOf(const device::Allocation& allocation, void* pointer) {
  const bool isManaged = allocation.kind == MemoryKind::Managed;
  const bool isOnHost = isManaged || allocation.kind == MemoryKind::Host || allocation.kind == MemoryKind::Registered;
  // HIP 6 renumbered hipMemoryType, and gave managed memory a type of its own.
  const int type = programVersion() == 5 ? (isOnHost ? 0 : 1) : isManaged ? 3 : isOnHost ? 1 : 2;
  return {type, 0, pointer, isOnHost ? pointer : nullptr, isManaged, allocation.flags};
}

void tellAttribute(Runtime& runtime, void* result, PointerAttribute attribute, void* pointer) {
  require(result != nullptr);
  const device::Allocation allocation = allocationAt(runtime, pointer);
  const PointerAttributes all = attributesOf(allocation, pointer);
  const auto tell = [&](auto value) { *static_cast<decltype(value)*>(result) = value; };
  switch (attribute) {
  case PointerAttribute::Context:
    return tell(&runtime);
  case PointerAttribute::MemoryType:
    return tell(all.type);
  case PointerAttribute::DevicePointer:
    return tell(all.devicePointer);
  case PointerAttribute::HostPointer:
    require(all.hostPointer != nullptr);
    return tell(all.hostPointer);
  case PointerAttribute::BufferId:
    return tell(static_cast<uint32_t>(allocation.serial));
  case PointerAttribute::IsManaged:
    return tell(all.isManaged != 0);
  case PointerAttribute::DeviceOrdinal:
    return tell(all.device);
  case PointerAttribute::RangeStart:
    return tell(allocation.pointer());
  case PointerAttribute::RangeSize:
    return tell(allocation.size);
  case PointerAttribute::Mapped:
    return tell(true);
  }
  reportUnsupported(fmt::format("pointer attribute {}", static_cast<int>(attribute)));
  throw Refusal{Status::NotSupported};
}

} // namespace

extern "C" {

Status hipPointerGetAttributes(PointerAttributes* attributes, void* pointer) {
  return call([&](Runtime& runtime) {
    require(attributes != nullptr && pointer != nullptr);
    constexpr PointerAttributes unregistered{.type = 0, .device = -2};
    const std::optional<device::Allocation> allocation = runtime.device.memory().find(pointer);
    require(allocation || programVersion() > 5);
    *attributes = allocation ? attributesOf(*allocation, pointer) : unregistered;
  });
}

Status hipPointerGetAttribute(void* result, PointerAttribute attribute, void* pointer) {
  return call([&](Runtime& runtime) { tellAttribute(runtime, result, attribute, pointer); });
}

Status hipDrvPointerGetAttributes(unsigned count, const PointerAttribute* attributes, void** results, void* pointer) {
  return call([&](Runtime& runtime) {
    require(count != 0 && attributes != nullptr && results != nullptr);
    for (unsigned i = 0; i < count; ++i)
      tellAttribute(runtime, results[i], attributes[i], pointer);
  });
}

Status hipMemGetAddressRange(void** start, size_t* size, const void* pointer) {
  return call([&](Runtime& runtime) {
    const device::Allocation allocation = allocationAt(runtime, pointer, Status::NotFound);
    if (start != nullptr)
      *start = allocation.pointer();
    if (size != nullptr)
      *size = allocation.size;
  });
}

Status hipMemPtrGetInfo(const void* pointer, size_t* size) {
  return call([&](Runtime& runtime) { required(size) = allocationAt(runtime, pointer).size; });
}

} // extern "C"
} // namespace drywave::hip
