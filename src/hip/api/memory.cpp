#include "hip/api/call.h"
#include "hip/api/transfer.h"
#include "support/bits.h"

namespace drywave::hip {
namespace {

using device::MemoryKind;

constexpr size_t pitchAlignment = 256;
constexpr int hostOrdinal = -1;

/// No bytes give a null pointer, and are no error.
void allocateInto(Runtime& runtime, void** result, size_t size, MemoryKind kind, unsigned flags = 0) {
  required(result) = size == 0 ? nullptr : runtime.device.memory().allocate(size, {.kind = kind, .flags = flags});
  require(size == 0 || *result != nullptr, Status::OutOfMemory);
}

Status allocate(void** result, size_t size, MemoryKind kind, unsigned flags = 0, bool validArguments = true) {
  return call([&](Runtime& runtime) {
    require(validArguments);
    allocateInto(runtime, result, size, kind, flags);
  });
}

Pitched allocateBox(Runtime& runtime, Extent extent) {
  Pitched box{nullptr, roundUp(extent.width, pitchAlignment), extent.width, extent.height};
  size_t size = 0;
  require(box.pitch >= extent.width && !__builtin_mul_overflow(box.pitch, extent.height, &size) &&
              !__builtin_mul_overflow(size, extent.depth, &size),
          Status::OutOfMemory);
  allocateInto(runtime, &box.start, size, MemoryKind::Device);
  return box;
}

/// The kind of an allocation that the program may free.
MemoryKind kindToFree(Runtime& runtime, const void* pointer) {
  const std::optional<device::Allocation> allocation = runtime.device.memory().find(pointer);
  require(allocation && allocation->pointer() == pointer);
  const MemoryKind kind = allocation->kind;
  require(kind == MemoryKind::Device || kind == MemoryKind::Host || kind == MemoryKind::Managed);
  return kind;
}

Status release(const void* pointer, bool onlyHost) {
  return call([&](Runtime& runtime) {
    if (pointer == nullptr)
      return;
    require(kindToFree(runtime, pointer) == MemoryKind::Host || !onlyHost);
    runtime.synchronize();
    require(runtime.device.memory().free(pointer));
  });
}

device::Allocation hostAllocationAt(Runtime& runtime, const void* pointer) {
  const std::optional<device::Allocation> allocation = runtime.device.memory().find(pointer);
  require(allocation && (allocation->kind == MemoryKind::Host || allocation->kind == MemoryKind::Registered));
  return *allocation;
}

/// Both sides reach the same memory, so a hint about where it should be only has to make sense.
void checkHint(Runtime& runtime, const void* pointer, size_t size, int ordinal) {
  const std::optional<device::Allocation> allocation = runtime.device.memory().find(pointer);
  require(allocation && size != 0 && size <= allocation->end() - reinterpret_cast<uint64_t>(pointer));
  checkDevice(ordinal == hostOrdinal ? 0 : ordinal);
}

} // namespace

extern "C" {

Status hipMalloc(void** result, size_t size) { return allocate(result, size, MemoryKind::Device); }

Status hipExtMallocWithFlags(void** result, size_t size, unsigned flags) {
  constexpr unsigned lastFlag = 4;
  return allocate(result, size, MemoryKind::Device, flags, flags <= lastFlag);
}

Status hipMallocManaged(void** result, size_t size, unsigned flags) {
  constexpr unsigned attachGlobal = 1, attachHost = 2;
  return allocate(result, size, MemoryKind::Managed, flags,
                  size != 0 && (flags == attachGlobal || flags == attachHost));
}

Status hipHostMalloc(void** result, size_t size, unsigned flags) {
  constexpr unsigned known = 0xf000'0007, coherentAndNot = 0xc000'0000;
  return allocate(result, size, MemoryKind::Host, flags,
                  (flags & ~known) == 0 && (flags & coherentAndNot) != coherentAndNot);
}

Status hipMallocHost(void** result, size_t size) { return hipHostMalloc(result, size, 0); }

Status hipMallocPitch(void** result, size_t* pitch, size_t width, size_t height) {
  return call([&](Runtime& runtime) {
    require(result != nullptr && pitch != nullptr);
    const Pitched box = allocateBox(runtime, {width, height});
    *result = box.start;
    *pitch = box.pitch;
  });
}

Status hipMalloc3D(Pitched* result, Extent extent) {
  return call([&](Runtime& runtime) {
    require(result != nullptr);
    *result = allocateBox(runtime, extent);
  });
}

Status hipFree(void* pointer) { return release(pointer, false); }
Status hipHostFree(void* pointer) { return release(pointer, true); }

Status hipMallocAsync(void** result, size_t size, Stream* stream) {
  return call([&](Runtime& runtime) {
    runtime.streams.find(stream);
    allocateInto(runtime, result, size, MemoryKind::Device);
  });
}

Status hipFreeAsync(void* pointer, Stream* stream) {
  return call([&](Runtime& runtime) {
    kindToFree(runtime, pointer);
    runtime.streams.submit(stream, [&runtime, pointer] { runtime.device.memory().free(pointer); });
  });
}

Status hipHostRegister(void* pointer, size_t size, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr && size != 0);
    require(runtime.device.memory().registerRange(pointer, size, {.kind = MemoryKind::Registered, .flags = flags}),
            Status::HostMemoryAlreadyRegistered);
  });
}

Status hipHostUnregister(void* pointer) {
  return call([&](Runtime& runtime) {
    require(pointer != nullptr);
    device::Memory& memory = runtime.device.memory();
    const std::optional<device::Allocation> range = memory.find(pointer);
    require(range && range->kind == MemoryKind::Registered, Status::HostMemoryNotRegistered);
    runtime.synchronize();
    require(memory.unregisterRange(pointer), Status::HostMemoryNotRegistered);
  });
}

Status hipHostGetDevicePointer(void** result, void* pointer, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    hostAllocationAt(runtime, pointer);
    required(result) = pointer;
  });
}

Status hipHostGetFlags(unsigned* flags, void* pointer) {
  return call([&](Runtime& runtime) { required(flags) = hostAllocationAt(runtime, pointer).flags; });
}

Status hipMemGetInfo(size_t* free, size_t* total) {
  return call([&](Runtime& runtime) {
    const device::Memory& memory = runtime.device.memory();
    if (free != nullptr)
      *free = memory.capacity() - memory.used();
    if (total != nullptr)
      *total = memory.capacity();
  });
}

Status hipMemPrefetchAsync(const void* pointer, size_t size, int ordinal, Stream* stream) {
  return call([&](Runtime& runtime) {
    runtime.streams.find(stream);
    checkHint(runtime, pointer, size, ordinal);
  });
}

Status hipMemAdvise(const void* pointer, size_t size, int /*advice*/, int ordinal) {
  return call([&](Runtime& runtime) { checkHint(runtime, pointer, size, ordinal); });
}

Status hipGetSymbolAddress(void** address, const void* symbol) {
  return call([&](Runtime& runtime) { required(address) = Registry::get().variable(runtime.device, symbol).address; });
}

Status hipGetSymbolSize(size_t* size, const void* symbol) {
  return call([&](Runtime& runtime) { required(size) = Registry::get().variable(runtime.device, symbol).size; });
}

} // extern "C"
} // namespace drywave::hip
