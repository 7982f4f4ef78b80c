// Addresses and the memory behind them, managed apart. The memory is a file without a name, so the host's own page
// tables do the mapping, and one piece can appear at several addresses or in several processes.
#include "hip/api/call.h"
#include "hip/api/location.h"
#include "support/bits.h"

#include <sys/mman.h>

#include <bit>

namespace drywave::hip {

/// hipMemAllocationProp.
struct MemoryProperties {
  int type, handleTypes;
  Location location;
  void* windowsMetadata;
  std::array<uint8_t, 8> flags;

  /// Early releases of HIP 5 have the members in another order, with the type where Linux now leaves a null pointer.
  MemoryProperties inPresentOrder() const {
    const auto words = std::bit_cast<std::array<int, 8>>(*this);
    const bool isEarly = programVersion() == 5 && words[4] == pinnedAllocation;
    return isEarly ? MemoryProperties{words[4], words[3], {words[1], words[2]}} : *this;
  }
};

/// Each of its mappings holds it as their lender, so it lives until the last is unmapped.
class PhysicalMemory : public Lender {
public:
  PhysicalMemory(Gpu& gpu, MemoryFile memory, const MemoryProperties& properties)
      : gpu(gpu), file(std::move(memory)), properties(properties),
        placeholder_(gpu.device.memory().allocate(file.size(), {.name = "memory from hipMemCreate"})) {
    require(placeholder_ != nullptr, Status::OutOfMemory);
  }
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;
  ~PhysicalMemory() override { gpu.device.memory().free(placeholder_); }

  void takeBack(const Buffer& mapping) override {
    Runtime::get().allocations.free(mapping.pointer());
    replaceWithZeros(mapping.pointer(), mapping.size);
  }

  Gpu& gpu;
  const MemoryFile file;
  const MemoryProperties properties;
  std::atomic<int> references = 1; ///< The program's.

private:
  void* placeholder_; ///< Counts against the device's capacity, and is never touched.
};

namespace {

struct PhysicalMemories : Handles<PhysicalMemory> {
  explicit PhysicalMemories(Runtime& /*runtime*/) {}
};

std::shared_ptr<PhysicalMemory> find(Runtime& runtime, const PhysicalMemory* handle) {
  return runtime.part<PhysicalMemories>().find(handle, Status::InvalidValue);
}

Gpu& gpuOf(Runtime& runtime, const MemoryProperties* properties) {
  const MemoryProperties wanted = required(properties).inPresentOrder();
  require(wanted.type == pinnedAllocation);
  return wanted.location.gpu(runtime);
}

/// Mapped though not reachable, so that a kernel which races with an unmapping cannot crash the process.
void* reserveAddresses(void* wish, size_t size, size_t alignment) {
  const size_t slack = alignment - pageBytes;
  void* mapped = mmap(wish, size + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(mapped != MAP_FAILED, Status::OutOfMemory);
  auto* start = reinterpret_cast<uint8_t*>(roundUp(reinterpret_cast<uint64_t>(mapped), alignment));
  const size_t before = start - static_cast<uint8_t*>(mapped);
  if (before != 0)
    munmap(mapped, before);
  if (before != slack)
    munmap(start + size, slack - before);
  return start;
}

Buffer mappingAt(Runtime& runtime, const void* address) {
  std::optional<Buffer> buffer = runtime.allocations.find(address);
  require(buffer && buffer->origin == Buffer::Origin::Mapped);
  return std::move(*buffer);
}

/// Refuses a range that whole mappings do not cover exactly.
std::vector<Buffer> mappingsIn(Runtime& runtime, const uint8_t* start, size_t size) {
  std::vector<Buffer> mappings;
  require(size != 0);
  for (size_t done = 0; done < size; done += mappings.back().size) {
    mappings.push_back(mappingAt(runtime, start + done));
    require(mappings.back().pointer() == start + done && mappings.back().size <= size - done);
  }
  return mappings;
}

} // namespace

extern "C" {

Status hipMemGetAllocationGranularity(size_t* granularity, const MemoryProperties* properties, unsigned option) {
  return call([&](Runtime& runtime) {
    constexpr unsigned recommended = 1;
    gpuOf(runtime, properties);
    require(option <= recommended);
    required(granularity) = pageBytes;
  });
}

Status hipMemAddressReserve(void** result, size_t size, size_t alignment, void* wish, unsigned long long flags) {
  return call([&](Runtime& runtime) {
    require(result != nullptr && flags == 0 && size != 0 && size % pageBytes == 0);
    require(alignment == 0 || std::has_single_bit(alignment));
    require(size <= SIZE_MAX - alignment, Status::OutOfMemory);
    *result = reserveAddresses(wish, size, std::max(alignment, pageBytes));
    runtime.allocations.reserve(*result, size);
  });
}

Status hipMemAddressFree(void* start, size_t size) {
  return call([&](Runtime& runtime) {
    require(runtime.allocations.unreserve(start, size));
    munmap(start, size);
  });
}

Status hipMemCreate(PhysicalMemory** handle, size_t size, const MemoryProperties* properties,
                    unsigned long long flags) {
  return call([&](Runtime& runtime) {
    require(handle != nullptr && size != 0 && size % pageBytes == 0 && flags == 0);
    Gpu& gpu = gpuOf(runtime, properties);
    require((properties->inPresentOrder().handleTypes & ~descriptorHandle) == 0, Status::NotSupported);
    *handle =
        runtime.part<PhysicalMemories>().add(std::make_shared<PhysicalMemory>(gpu, MemoryFile(size), *properties));
  });
}

Status hipMemRelease(PhysicalMemory* handle) {
  return call([&](Runtime& runtime) {
    if (--find(runtime, handle)->references == 0)
      runtime.part<PhysicalMemories>().remove(handle);
  });
}

Status hipMemRetainAllocationHandle(PhysicalMemory** handle, void* address) {
  return call([&](Runtime& runtime) {
    require(handle != nullptr);
    const auto memory = std::static_pointer_cast<PhysicalMemory>(mappingAt(runtime, address).lender);
    ++memory->references;
    *handle = runtime.part<PhysicalMemories>().add(memory);
  });
}

Status hipMemGetAllocationPropertiesFromHandle(MemoryProperties* properties, PhysicalMemory* handle) {
  return call([&](Runtime& runtime) { required(properties) = find(runtime, handle)->properties; });
}

Status hipMemMap(void* start, size_t size, size_t offset, PhysicalMemory* handle, unsigned long long flags) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<PhysicalMemory> memory = find(runtime, handle);
    require(offset == 0 && flags == 0 && (reinterpret_cast<uint64_t>(start) | size) % pageBytes == 0);
    require(size <= memory->file.size() && runtime.allocations.isReserved(start, size));
    require(runtime.allocations.adopt(memory->gpu, start, size, {}, Buffer::Origin::Mapped, memory));
    memory->file.map(start, size);
  });
}

Status hipMemUnmap(uint8_t* start, size_t size) {
  return call([&](Runtime& runtime) {
    for (const Buffer& mapping : mappingsIn(runtime, start, size)) {
      runtime.synchronize(runtime.gpus[mapping.device]);
      runtime.allocations.giveBack(mapping.pointer());
    }
  });
}

Status hipMemSetAccess(uint8_t* start, size_t size, const AccessRule* rules, size_t count) {
  return call([&](Runtime& runtime) {
    require(rules != nullptr && count != 0);
    for (const Buffer& mapping : mappingsIn(runtime, start, size))
      for (const AccessRule& rule : std::span(rules, count)) {
        require(rule.isValid());
        runtime.allocations.setAccess(mapping.pointer(), rule.location.gpu(runtime), rule.access);
      }
  });
}

Status hipMemGetAccess(unsigned long long* access, const Location* location, void* address) {
  return call([&](Runtime& runtime) {
    const Gpu& guest = required(location).gpu(runtime);
    required(access) = std::to_underlying(runtime.allocations.accessOf(mappingAt(runtime, address).pointer(), guest));
  });
}

Status hipMemExportToShareableHandle(int* descriptor, PhysicalMemory* handle, int type, unsigned long long flags) {
  return call([&](Runtime& runtime) {
    const std::shared_ptr<PhysicalMemory> memory = find(runtime, handle);
    require(descriptor != nullptr && flags == 0 && type == descriptorHandle &&
            memory->properties.inPresentOrder().handleTypes == type);
    *descriptor = memory->file.duplicateDescriptor();
  });
}

Status hipMemImportFromShareableHandle(PhysicalMemory** handle, const int* shared, int type) {
  return call([&](Runtime& runtime) {
    require(handle != nullptr && shared != nullptr && type == descriptorHandle);
    MemoryFile file = importFile(shared);
    const MemoryProperties properties{pinnedAllocation, type, {Location::onDevice, runtime.gpu().ordinal}};
    *handle = runtime.part<PhysicalMemories>().add(
        std::make_shared<PhysicalMemory>(runtime.gpu(), std::move(file), properties));
  });
}

} // extern "C"
} // namespace drywave::hip
