// What a program can ask about a pointer.
#include "hip/api/call.h"
#include "hip/api/transfer.h"
#include "hip/notes.h"
#include "hip/texture/array.h"

#include <algorithm>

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
  PeerTokens,
  SynchronizesTransfers,
  BufferId,
  IsManaged,
  DeviceOrdinal,
  Shareable,
  RangeStart,
  RangeSize,
  Mapped,
  HandleTypes,
  DirectAccess,
  Flags,
  Pool,
};

namespace {

Buffer bufferAt(Runtime& runtime, const void* pointer, Status otherwise = Status::InvalidValue) {
  std::optional<Buffer> buffer = runtime.allocations.find(pointer);
  require(buffer.has_value(), otherwise);
  return std::move(*buffer);
}

int typeOf(const Buffer& buffer) { return memoryTypeOf(buffer.isOnHost() ? MemoryClass::Host : MemoryClass::Device); }

/// The handle of an array is no address of memory, but a program may ask for its type.
bool tellIfArray(Runtime& runtime, void* result, PointerAttribute attribute, const void* pointer) {
  if (attribute != PointerAttribute::MemoryType ||
      !runtime.part<Arrays>().plain.tryFind(static_cast<const Array*>(pointer)))
    return false;
  required(static_cast<int*>(result)) = memoryTypeOf(MemoryClass::Array);
  return true;
}

PointerAttributes attributesOf(const Buffer& buffer, void* pointer) {
  constexpr int managedType = 3;
  const bool isManaged = buffer.kind == device::MemoryKind::Managed;
  const int type = isManaged && programVersion() > 5 ? managedType : typeOf(buffer);
  return {type, buffer.device, pointer, buffer.isOnHost() ? pointer : nullptr, isManaged, buffer.flags};
}

/// As in AMD's runtime, some attributes exist but are not supported.
bool isSupported(PointerAttribute attribute) {
  using enum PointerAttribute;
  return std::ranges::none_of(std::array{Context, PeerTokens, Shareable, HandleTypes, DirectAccess, Pool},
                              [=](auto other) { return other == attribute; });
}

/// Each answer has the width in which AMD's runtime writes it.
void tellAttribute(void* result, PointerAttribute attribute, const Buffer& buffer, void* pointer) {
  using enum PointerAttribute;
  const PointerAttributes all = attributesOf(buffer, pointer);
  const auto tell = [&](auto value) { required(static_cast<decltype(value)*>(result)) = value; };
  switch (attribute) {
  case MemoryType:
    return tell(typeOf(buffer));
  case DevicePointer:
    return tell(all.devicePointer);
  case HostPointer:
    tell(all.hostPointer);
    return require(all.hostPointer != nullptr);
  case SynchronizesTransfers:
    return tell(buffer.notes->synchronizesTransfers.load());
  case BufferId:
    return tell(static_cast<uint32_t>(buffer.serial));
  case IsManaged:
    return tell(all.isManaged != 0);
  case DeviceOrdinal:
    return tell(all.device);
  case RangeStart:
    return tell(buffer.pointer());
  case RangeSize:
    return programVersion() < 7 ? tell(static_cast<uint32_t>(buffer.size)) : tell(buffer.size);
  case Mapped:
    return tell(true);
  case Flags:
    return tell(buffer.flags);
  default:
    throw Refusal{isSupported(attribute) ? Status::InvalidValue : Status::NotSupported};
  }
}

} // namespace

extern "C" {

Status hipPointerGetAttributes(PointerAttributes* attributes, void* pointer) {
  return call([&](Runtime& runtime) {
    require(attributes != nullptr && pointer != nullptr);
    constexpr PointerAttributes unregistered{.type = 0, .device = noOrdinal};
    const std::optional<Buffer> buffer = runtime.allocations.find(pointer);
    require(buffer || programVersion() > 5);
    *attributes = buffer ? attributesOf(*buffer, pointer) : unregistered;
  });
}

Status hipPointerGetAttribute(void* result, PointerAttribute attribute, void* pointer) {
  return call([&](Runtime& runtime) {
    if (!tellIfArray(runtime, result, attribute, pointer))
      tellAttribute(result, attribute, bufferAt(runtime, pointer), pointer);
  });
}

/// What has no answer is no error here. Of an unknown pointer it tells enough to show that.
Status hipDrvPointerGetAttributes(unsigned count, const PointerAttribute* attributes, void** results, void* pointer) {
  return call([&](Runtime& runtime) {
    using enum PointerAttribute;
    require(count != 0 && attributes != nullptr && results != nullptr && pointer != nullptr);
    const std::optional<Buffer> buffer = runtime.allocations.find(pointer);
    for (unsigned i = 0; i < count; ++i) {
      const PointerAttribute attribute = attributes[i];
      if (tellIfArray(runtime, results[i], attribute, pointer))
        continue;
      if (buffer && isSupported(attribute) && (attribute != HostPointer || buffer->isOnHost()))
        tellAttribute(results[i], attribute, *buffer, pointer);
      else if (attribute == HostPointer || attribute == DevicePointer || attribute == RangeStart)
        required(static_cast<void**>(results[i])) = nullptr;
      else if (attribute == MemoryType || attribute == DeviceOrdinal)
        required(static_cast<int*>(results[i])) = attribute == DeviceOrdinal ? noOrdinal : 0;
    }
  });
}

/// Programs pass a bool or an int, so only the first byte counts.
Status hipPointerSetAttribute(const uint8_t* value, PointerAttribute attribute, void* pointer) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr && attribute == PointerAttribute::SynchronizesTransfers && required(value) <= 1);
    bufferAt(runtime, pointer, Status::InvalidDevicePointer).notes->synchronizesTransfers = *value != 0;
  });
}

Status hipMemGetAddressRange(void** start, size_t* size, const void* pointer) {
  return call([&](Runtime& runtime) {
    const Buffer buffer = bufferAt(runtime, pointer, Status::NotFound);
    tellIfAsked(start, buffer.pointer());
    tellIfAsked(size, buffer.size);
  });
}

Status hipMemPtrGetInfo(const void* pointer, size_t* size) {
  return call([&](Runtime& runtime) { required(size) = pointer != nullptr ? bufferAt(runtime, pointer).size : 0; });
}

} // extern "C"
} // namespace drywave::hip
