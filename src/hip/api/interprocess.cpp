// Memory, pools and events that one process hands to another. A handle names a file without a name, by way of the
// process that holds it open.
#include "hip/api/call.h"
#include "hip/api/location.h"
#include "hip/pool.h"

#include <fcntl.h>
#include <sys/mman.h>

namespace drywave::hip {

/// hipIpcMemHandle_t, hipIpcEventHandle_t and hipMemPoolPtrExportData, which are 64 bytes of the runtime's own.
struct SharedHandle {
  FileAddress file;
  uint64_t size, offset;
  std::array<uint8_t, 32> unused;
};
static_assert(sizeof(SharedHandle) == 64);

namespace {

class ForeignMemory : public Lender {
public:
  /// What came from a pool is freed, and the rest is closed.
  explicit ForeignMemory(bool isPooled) : isPooled(isPooled) {}

  void expectBack(const Buffer& /*buffer*/) override { require(isPooled); }
  void takeBack(const Buffer& buffer) override {
    if (Runtime::get().allocations.free(buffer.pointer()))
      munmap(buffer.pointer(), buffer.size);
  }

  const bool isPooled;
};

MemoryFile openFile(const SharedHandle& handle) {
  require(handle.size != 0);
  require(handle.file.process != getpid(), Status::InvalidContext);
  return MemoryFile(handle.file);
}

void* adopt(Runtime& runtime, Gpu& gpu, const MemoryFile& file, const SharedHandle& handle, bool isPooled) {
  require(handle.offset < handle.size);
  auto* start = static_cast<uint8_t*>(file.map(nullptr, handle.size));
  require(runtime.allocations.adopt(gpu, start, handle.size, {.name = "another process's memory"},
                                    Buffer::Origin::Adopted, std::make_shared<ForeignMemory>(isPooled)));
  for (Gpu& peer : runtime.gpus)
    runtime.allocations.setAccess(start, peer, Access::ReadWrite);
  return start + handle.offset;
}

} // namespace

MemoryFile importFile(const int* shared) {
  constexpr uintptr_t mostDescriptors = 1 << 20;
  const auto number = reinterpret_cast<uintptr_t>(shared);
  return MemoryFile(
      Descriptor(fcntl(number < mostDescriptors ? static_cast<int>(number) : *shared, F_DUPFD_CLOEXEC, 0)));
}

extern "C" {

Status hipIpcGetMemHandle(SharedHandle* handle, const void* pointer) {
  return call([&](Runtime& runtime) {
    const std::optional<Buffer> buffer = runtime.allocations.find(pointer);
    require(handle != nullptr && buffer && buffer->origin == Buffer::Origin::Allocated && !buffer->isOnHost());
    runtime.synchronize(runtime.gpus[buffer->device]);
    *handle = {buffer->notes->share(buffer->pointer(), buffer->size), buffer->size,
               reinterpret_cast<uint64_t>(pointer) - buffer->address};
  });
}

Status hipIpcOpenMemHandle(void** result, SharedHandle handle, unsigned flags) {
  return call([&](Runtime& runtime) {
    const unsigned lazyPeerAccess = programVersion() == 5 ? 0 : 1;
    require(result != nullptr && flags == lazyPeerAccess);
    *result = adopt(runtime, runtime.gpu(), openFile(handle), handle, false);
  });
}

Status hipIpcCloseMemHandle(const void* pointer) {
  return call([&](Runtime& runtime) {
    const std::optional<Buffer> buffer = runtime.allocations.find(pointer);
    const auto* foreign = buffer ? dynamic_cast<ForeignMemory*>(buffer->lender.get()) : nullptr;
    require(foreign != nullptr && !foreign->isPooled);
    runtime.streams.synchronize();
    runtime.allocations.giveBack(buffer->pointer());
  });
}

/// The file says nothing, since each pointer that is exported names its own memory.
Status hipMemPoolExportToShareableHandle(int* descriptor, Pool* pool, int type, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(descriptor != nullptr && flags == 0 && type == descriptorHandle &&
            runtime.part<Pools>().find(pool)->traits.handleTypes == type);
    *descriptor = MemoryFile(pageBytes).duplicateDescriptor();
  });
}

Status hipMemPoolImportFromShareableHandle(Pool** pool, const int* shared, int type, unsigned flags) {
  return call([&](Runtime& runtime) {
    require(pool != nullptr && shared != nullptr && flags == 0 && type == descriptorHandle);
    require(importFile(shared).size() == pageBytes);
    *pool = runtime.part<Pools>().create(runtime.gpu(), {.isImported = true});
  });
}

Status hipMemPoolExportPointer(SharedHandle* handle, const void* pointer) {
  const Status status = call([&](Runtime& runtime) {
    const std::optional<Buffer> buffer = runtime.allocations.find(pointer);
    const auto* pool = buffer ? dynamic_cast<Pool*>(buffer->lender.get()) : nullptr;
    require(pool != nullptr && pool->traits.handleTypes == descriptorHandle);
  });
  return status == Status::Success ? hipIpcGetMemHandle(handle, pointer) : status;
}

Status hipMemPoolImportPointer(void** result, Pool* imported, const SharedHandle* handle) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<Pool> pool = runtime.part<Pools>().find(imported);
    require(result != nullptr && handle != nullptr && pool->traits.isImported);
    *result = adopt(runtime, pool->gpu, MemoryFile(handle->file), *handle, true);
  });
}

Status hipIpcGetEventHandle(SharedHandle* handle, Event* event) {
  return call([&](Runtime& runtime) {
    require(handle != nullptr && event != nullptr);
    const std::shared_ptr<SharedProgress> shared = runtime.events.find(event)->shared;
    require(shared != nullptr, Status::InvalidConfiguration);
    *handle = {shared->file.address(), shared->file.size()};
  });
}

Status hipIpcOpenEventHandle(Event** event, SharedHandle handle) {
  return call([&](Runtime& runtime) {
    require(event != nullptr);
    *event =
        runtime.events.add(std::make_shared<Event>(runtime.gpu().ordinal, Event::interprocess | Event::disableTiming,
                                                   std::make_shared<SharedProgress>(openFile(handle))));
  });
}

} // extern "C"
} // namespace drywave::hip
