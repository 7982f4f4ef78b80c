#include "sycl/context.h"

#include <algorithm>
#include <bit>

namespace drywave::sycl {
namespace {

/// What all of HIP's allocations have.
constexpr size_t naturalAlignment = 256;

void* allocateBlock(UsmType type, size_t size) {
  void* block = nullptr;
  if (type == UsmType::Host)
    hip::hostMalloc(&block, size, hip::hostMallocPortable);
  else if (type == UsmType::Shared)
    hip::mallocManaged(&block, size, hip::memAttachGlobal);
  else
    hip::deviceMalloc(&block, size);
  return block;
}

void addUsmCalls(Calls& calls) {
  using Pool = void*; // None can be made.
  calls.add("urUSMHostAlloc", [](Context& context, const UsmDescription* description, Pool, size_t size, void*& start) {
    start = context.allocate(UsmType::Host, nullptr, description, size);
  });
  calls.add("urUSMDeviceAlloc",
            [](Context& context, Device& device, const UsmDescription* description, Pool, size_t size, void*& start) {
              start = context.allocate(UsmType::Device, &device, description, size);
            });
  calls.add("urUSMSharedAlloc",
            [](Context& context, Device& device, const UsmDescription* description, Pool, size_t size, void*& start) {
              start = context.allocate(UsmType::Shared, &device, description, size);
            });
  calls.add("urUSMFree", [](Context& context, void* start) { context.free(start); });
  calls.addQuery("urUSMGetMemAllocInfo", [](Context& context, const void* address, UsmInfo what) -> Answer {
    const Allocation allocation = context.allocationAt(address);
    switch (what) {
    case UsmInfo::Type:
      return allocation.type;
    case UsmInfo::BasePtr:
      return static_cast<void*>(allocation.start);
    case UsmInfo::Size:
      return allocation.size;
    case UsmInfo::Device:
      return allocation.device;
    }
    unknownQuery();
  });

  // These only make copies quicker, so memory that cannot be pinned is no error.
  calls.add("urUSMImportExp", [](Context&, void* start, size_t size) { hip::hostRegister.attempt(start, size, 0); });
  calls.add("urUSMReleaseExp", [](Context&, void* start) { hip::hostUnregister.attempt(start); });
}

} // namespace

Context::~Context() {
  for (const auto& [function, data] : farewells_)
    function(data);
}

void Context::requireMember(const Device& device) const {
  require(std::ranges::count(devices, &device) != 0, Result::InvalidDevice);
}

void Context::callWhenDestroyed(void (*function)(void*), void* data) {
  const std::scoped_lock lock(mutex_);
  farewells_.emplace_back(function, data);
}

void* Context::allocate(UsmType type, Device* device, const UsmDescription* description, size_t size) {
  const size_t alignment = description != nullptr ? std::max(description->alignment, 1U) : 1;
  const size_t slack = alignment > naturalAlignment ? alignment : 0;
  require(std::has_single_bit(alignment), Result::InvalidValue);
  require(size != 0 && size + slack >= size, Result::InvalidUsmSize);
  if (device != nullptr)
    requireMember(*device);

  const hip::CurrentDevice current((device != nullptr ? device : devices.front())->ordinal);
  void* block = allocateBlock(type, size + slack);
  char* start = static_cast<char*>(block) + (-reinterpret_cast<uintptr_t>(block) & (alignment - 1));
  const std::scoped_lock lock(mutex_);
  allocations_[start] = {type, device, start, size, block};
  return start;
}

void Context::free(void* start) {
  std::unique_lock lock(mutex_);
  const auto entry = allocations_.extract(static_cast<const char*>(start));
  lock.unlock();
  if (!entry)
    throw Failure{Result::AdapterSpecific, "the pointer that is freed is not one that this context has allocated"};
  const Allocation& allocation = entry.mapped();
  (allocation.type == UsmType::Host ? hip::hostFree : hip::deviceFree)(allocation.block);
}

Allocation Context::allocationAt(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const std::scoped_lock lock(mutex_);
  const auto next = allocations_.upper_bound(byte);
  if (next == allocations_.begin())
    return {};
  const Allocation& allocation = std::prev(next)->second;
  return byte < allocation.start + allocation.size ? allocation : Allocation{};
}

void addContextCalls(Calls& calls) {
  addUsmCalls(calls);
  calls.add("urContextCreate", [](uint32_t count, Device* const& first, const void*, Context*& context) {
    require(count != 0, Result::InvalidValue);
    context = new Context({&first, count});
  });
  calls.addCounting<Context>("urContext");
  calls.add("urContextSetExtendedDeleter", [](Context& context, void (*function)(void*), void* data) {
    require(function != nullptr, Result::InvalidNullPointer);
    context.callWhenDestroyed(function, data);
  });
  calls.addQuery("urContextGetInfo", [](Context& context, ContextInfo what) -> Answer {
    switch (what) {
    case ContextInfo::NumDevices:
      return static_cast<uint32_t>(context.devices.size());
    case ContextInfo::Devices:
      return context.devices;
    case ContextInfo::ReferenceCount:
      return context.references.load();
    case ContextInfo::UsmMemcpy2dSupport:
      return true;
    case ContextInfo::UsmFill2dSupport: // DPC++ would pass elements for bytes. This way it uses a kernel of its own.
      return false;
    }
    unknownQuery();
  });
}

} // namespace drywave::sycl
