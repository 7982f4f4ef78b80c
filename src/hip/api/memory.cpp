#include "device/host_machine.h"
#include "hip/api/call.h"
#include "support/bits.h"

namespace drywave::hip {
namespace {

using device::MemoryKind;

constexpr size_t pitchAlignment = 256;

/// No bytes give a null pointer, and are no error.
Status allocate(void** result, size_t size, MemoryKind kind, unsigned flags = 0, bool validArguments = true) {
  return unsafeCall([&](Runtime& runtime) {
    required(result) = nullptr;
    require(validArguments);
    *result = runtime.allocations.allocate(runtime.gpu(), size, {.kind = kind, .flags = flags});
  });
}

Pitched allocateBox(Runtime& runtime, Extent extent) {
  Pitched box{nullptr, roundUp(extent.width, pitchAlignment), extent.width, extent.height};
  size_t size = 0;
  require(box.pitch >= extent.width);
  require(!__builtin_mul_overflow(box.pitch, extent.height, &size) &&
              !__builtin_mul_overflow(size, extent.depth, &size),
          Status::OutOfMemory);
  box.start = runtime.allocations.allocate(runtime.gpu(), size);
  return box;
}

/// Any device may be using what is on the host.
void waitForUsers(Runtime& runtime, const Buffer& buffer) {
  runtime.streams.synchronize(buffer.isOnHost() ? nullptr : &runtime.gpus[buffer.device]);
  runtime.checkHealth();
}

Buffer hostBufferAt(Runtime& runtime, const void* pointer) {
  std::optional<Buffer> buffer = runtime.allocations.find(pointer);
  require(buffer && buffer->isOnHost());
  return std::move(*buffer);
}

Status release(const void* pointer, bool onlyHost) {
  return unsafeCall([&](Runtime& runtime) {
    if (pointer == nullptr)
      return;
    if (onlyHost)
      hostBufferAt(runtime, pointer);
    waitForUsers(runtime, runtime.allocations.expectBack(pointer));
    runtime.allocations.giveBack(pointer);
  });
}

} // namespace

extern "C" {

Status hipMalloc(void** result, size_t size) { return allocate(result, size, MemoryKind::Device); }

Status hipExtMallocWithFlags(void** result, size_t size, unsigned flags) {
  constexpr unsigned signal = 2, lastFlag = 4;
  if (flags == signal)
    return allocate(result, size, MemoryKind::Host, flags, size == sizeof(uint64_t));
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
  return unsafeCall([&](Runtime& runtime) {
    require(result != nullptr && pitch != nullptr);
    const Pitched box = allocateBox(runtime, {width, height});
    *result = box.start;
    *pitch = box.start != nullptr ? box.pitch : 0;
  });
}

Status hipMemAllocPitch(void** result, size_t* pitch, size_t width, size_t height, unsigned elementBytes) {
  const bool valid = width != 0 && height != 0 && (elementBytes == 4 || elementBytes == 8 || elementBytes == 16);
  return valid ? hipMallocPitch(result, pitch, width, height) : endCall(Status::InvalidValue);
}

Status hipMalloc3D(Pitched* result, Extent extent) {
  return unsafeCall([&](Runtime& runtime) {
    require(result != nullptr);
    *result = allocateBox(runtime, extent);
  });
}

Status hipFree(void* pointer) { return release(pointer, false); }
Status hipHostFree(void* pointer) { return release(pointer, true); }

Status hipHostRegister(void* pointer, size_t size, unsigned flags) {
  return unsafeCall([&](Runtime& runtime) {
    constexpr unsigned known = 0x8000'000f;
    require(pointer != nullptr && size != 0 && (flags & ~known) == 0);
    require(device::isMappedOnHost(reinterpret_cast<uint64_t>(pointer), size));
    // Before HIP 7 a program may repeat itself, as one does that frees registered memory and then gets it again.
    const std::optional<Buffer> earlier = runtime.allocations.find(pointer);
    if (programVersion() < 7 && earlier && earlier->kind == MemoryKind::Registered && earlier->pointer() == pointer &&
        earlier->size == size)
      return;
    require(runtime.allocations.adopt(runtime.gpu(), pointer, size, {.kind = MemoryKind::Registered, .flags = flags}),
            Status::HostMemoryAlreadyRegistered);
  });
}

Status hipHostUnregister(void* pointer) {
  return unsafeCall([&](Runtime& runtime) {
    require(pointer != nullptr);
    const std::optional<Buffer> range = runtime.allocations.find(pointer);
    require(range && range->kind == MemoryKind::Registered, Status::HostMemoryNotRegistered);
    waitForUsers(runtime, *range);
    require(runtime.allocations.free(pointer), Status::HostMemoryNotRegistered);
  });
}

Status hipHostGetDevicePointer(void** result, void* pointer, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(flags == 0);
    hostBufferAt(runtime, pointer);
    required(result) = pointer;
  });
}

Status hipHostGetFlags(unsigned* flags, void* pointer) {
  return call([&](Runtime& runtime) { required(flags) = hostBufferAt(runtime, pointer).flags; });
}

Status hipMemGetInfo(size_t* free, size_t* total) {
  return call([&](Runtime& runtime) {
    const device::Memory& memory = runtime.gpu().device.memory();
    tellIfAsked(free, memory.capacity() - memory.used());
    tellIfAsked(total, memory.capacity());
  });
}

Status hipGetSymbolAddress(void** address, const void* symbol) {
  return call([&](Runtime& runtime) { required(address) = Registry::get().variable(runtime.gpu(), symbol).address; });
}

Status hipGetSymbolSize(size_t* size, const void* symbol) {
  return call([&](Runtime& runtime) { required(size) = Registry::get().variable(runtime.gpu(), symbol).size; });
}

} // extern "C"
} // namespace drywave::hip
