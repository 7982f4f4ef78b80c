#include "hip/perform.h"

#include "device/fault.h"
#include "device/observer.h"
#include "hip/runtime.h"

#include <thread>

namespace drywave::hip {
namespace {

template <typename Action>
void forEachRow(Extent extent, Action action) {
  for (size_t z = 0; z < extent.depth; ++z)
    for (size_t y = 0; y < extent.height; ++y)
      action(y, z);
}

template <typename Word>
bool holds(const WaitForValue& wait) {
  const auto stay = device::Memory::bringHome(wait.address);
  const auto mask = static_cast<Word>(wait.mask), value = static_cast<Word>(wait.value);
  const Word bits = __atomic_load_n(static_cast<const Word*>(wait.address), __ATOMIC_ACQUIRE) & mask;
  switch (wait.relation) {
  case WaitForValue::Relation::AtLeast:
    return bits >= value;
  case WaitForValue::Relation::Equal:
    return bits == value;
  case WaitForValue::Relation::And:
    return (bits & value) != 0;
  default:
    return (~(bits | value) & mask) != 0;
  }
}

struct Performer {
  void operator()(const KernelLaunch& kernel) const {
    try {
      kernel.gpu->run(kernel);
    } catch (const device::KernelFault& stop) {
      throw device::KernelFault(explain(stop.fault(), *kernel.gpu));
    }
  }

  void operator()(const Copy& copy) const {
    forEachRow(copy.extent, [&](size_t y, size_t z) {
      device::Memory::copy(copy.to.row(y, z), copy.from.row(y, z), copy.extent.width);
      noteWrite(copy.to.row(y, z), copy.extent.width, copy.from.row(y, z));
    });
  }

  void operator()(const Fill& fill) const {
    forEachRow(fill.extent, [&](size_t y, size_t z) {
      device::Memory::fill(fill.to.row(y, z), fill.value, fill.valueBytes, fill.extent.width);
      noteWrite(fill.to.row(y, z), fill.extent.width);
    });
  }

  void operator()(const WriteValue& write) const {
    noteWrite(write.address, write.bytes);
    const auto stay = device::Memory::bringHome(write.address);
    if (write.bytes == sizeof(uint32_t))
      __atomic_store_n(static_cast<uint32_t*>(write.address), write.value, __ATOMIC_RELEASE);
    else
      __atomic_store_n(static_cast<uint64_t*>(write.address), write.value, __ATOMIC_RELEASE);
  }

  void operator()(const WaitForValue& wait) const {
    pollUntil(runtime, [&] { return wait.bytes == sizeof(uint32_t) ? holds<uint32_t>(wait) : holds<uint64_t>(wait); });
  }

  void operator()(const RecordEvent& record) const {
    record.event->update({.time = std::make_shared<Event::Time>(std::chrono::steady_clock::now())});
  }

  void operator()(const WaitForEvent& wait) const { wait.event->latest().marker.wait(); }
  void operator()(const HostCall& call) const { call.function(call.data); }
  void operator()(const Free& free) const { runtime.allocations.giveBack(free.address); }
  void operator()(const Task& task) const { task.run(); }

  void noteWrite(const void* to, size_t bytes, const void* from = nullptr) const {
    for (const Gpu& gpu : runtime.gpus)
      if (device::Observer* observer = gpu.device.observer())
        observer->noteWrite(to, bytes, from);
  }

  /// A device knows only its own memory, and takes all else for the host's.
  device::Fault explain(device::Fault fault, const Gpu& gpu) const {
    if (!fault.access)
      return fault;
    const std::optional<Buffer> buffer = runtime.allocations.find(reinterpret_cast<void*>(fault.access->address));
    if (!buffer || runtime.allocations.accessOf(buffer->pointer(), gpu) != Access::None)
      return fault;
    if (buffer->origin == Buffer::Origin::Mapped)
      fault.access->hint = fmt::format("hipMemSetAccess has not opened this mapping to device {}", gpu.ordinal);
    else if (buffer->device != gpu.ordinal)
      fault.access->hint = fmt::format("this is memory of device {}, to which device {} has not been given access",
                                       buffer->device, gpu.ordinal);
    return fault;
  }

  Runtime& runtime;
};

} // namespace

void perform(Runtime& runtime, const Operation& operation) { std::visit(Performer{runtime}, operation); }

void pollUntil(const Runtime& runtime, const std::function<bool()>& condition) {
  constexpr std::chrono::microseconds nap(50);
  while (!condition() && !runtime.streams.isStopping())
    std::this_thread::sleep_for(nap);
}

} // namespace drywave::hip
