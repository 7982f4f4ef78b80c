// Memory and events that one process hands to another. A handle names a file without a name, by way of the process
// that holds it open.
#include "hip/api/call.h"
#include "hip/notes.h"

#include <sys/mman.h>

namespace drywave::hip {

/// Both hipIpcMemHandle_t and hipIpcEventHandle_t, which are 64 bytes of the runtime's own.
struct SharedHandle {
  FileAddress file;
  uint64_t size, offset;
  std::array<uint8_t, 32> unused;
};
static_assert(sizeof(SharedHandle) == 64);

namespace {

class ForeignMemory : public Lender {
public:
  void takeBack(const Buffer& buffer) override {
    if (Runtime::get().allocations.free(buffer.pointer()))
      munmap(buffer.pointer(), buffer.size);
  }
};

MemoryFile openFile(const SharedHandle& handle) {
  require(handle.size != 0);
  require(handle.file.process != getpid(), Status::InvalidContext);
  return MemoryFile(handle.file);
}

} // namespace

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
    auto* start = static_cast<uint8_t*>(openFile(handle).map(nullptr, handle.size));
    require(runtime.allocations.adopt(runtime.gpu(), start, handle.size, {.name = "another process's memory"},
                                      Buffer::Origin::Adopted, std::make_shared<ForeignMemory>()));
    for (Gpu& peer : runtime.gpus)
      runtime.allocations.setAccess(start, peer, Access::ReadWrite);
    *result = start + handle.offset;
  });
}

Status hipIpcCloseMemHandle(const void* pointer) {
  return call([&](Runtime& runtime) {
    const std::optional<Buffer> buffer = runtime.allocations.find(pointer);
    require(buffer && dynamic_cast<ForeignMemory*>(buffer->lender.get()) != nullptr);
    runtime.streams.synchronize();
    runtime.allocations.giveBack(buffer->pointer());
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
