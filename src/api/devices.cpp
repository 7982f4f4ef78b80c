#include "api/handles.h"
#include "hostcall/services.h"

using namespace drywave;
using namespace drywave::api;

namespace {

/// Tells the caller's allocations from those that the device and its kernels make.
constexpr uint32_t callersFlag = 1;

device::Options optionsFrom(const drywave_device_options& given) {
  constexpr uint64_t maxThreads = 1024;
  constexpr double maxSeconds = 1e9;
  if (given.threads > maxThreads || !(given.timeout_seconds >= 0 && given.timeout_seconds <= maxSeconds))
    throw invalidInput("a device takes up to {} threads, and a timeout of 0 to {} seconds", maxThreads, maxSeconds);
  device::Options options{.threads = static_cast<unsigned>(given.threads),
                          .timeoutSeconds = given.timeout_seconds,
                          .memoryBytes = given.memory_bytes,
                          .showProgress = false};
  if (given.target != nullptr)
    options.target = target::TargetId::parse(given.target);
  if (given.engine != nullptr)
    options.engine = device::parseEngine(given.engine);
  if (options.engine == device::Engine::Cuda)
    throw unsupported("the C API has no cuda engine, since its callers use device memory directly");
  if (given.numerics != nullptr)
    options.numerics = device::parseNumerics(given.numerics);
  return options;
}

device::Memory& memoryOf(drywave_device* device) { return required(device, "device").device.memory(); }

} // namespace

drywave_device::drywave_device(const device::Options& options)
    : device(options), services(std::make_shared<hostcall::Services>(
                           device.memory(), [this](FILE*, std::string_view text) { output += text; })) {}

std::shared_ptr<device::Module> drywave_device::moduleOf(const drywave_kernel& kernel) {
  const std::scoped_lock lock(modulesMutex_);
  if (const auto found = modules_.find(kernel.unit); found != modules_.end())
    return found->second;
  std::erase_if(modules_, [](const auto& loaded) { return loaded.first.expired(); });
  return modules_[kernel.unit] = std::make_shared<device::Module>(device, kernel.unit->entry.open());
}

drywave_status drywave_device_create(const drywave_device_options* options, drywave_device** device) {
  return call([&] {
    required(device, "device") = nullptr;
    *device =
        new drywave_device(optionsFrom(options != nullptr ? copyIn(options, "options") : drywave_device_options{}));
  });
}

void drywave_device_destroy(drywave_device* device) { delete device; }

drywave_status drywave_device_cancel(drywave_device* device) {
  return call([&] { required(device, "device").device.cancelLaunches(); });
}

drywave_status drywave_allocate(drywave_device* device, size_t bytes, void** pointer) {
  return call([&] {
    required(pointer, "pointer") = nullptr;
    if (bytes == 0)
      throw invalidInput("cannot allocate 0 bytes");
    *pointer = memoryOf(device).allocate(bytes, {.flags = callersFlag});
    if (*pointer == nullptr)
      throw std::bad_alloc();
  });
}

drywave_status drywave_free(drywave_device* device, void* pointer) {
  return call([&] {
    const std::scoped_lock lock(required(device, "device").turn);
    const std::optional<device::Allocation> found = memoryOf(device).find(pointer);
    if (pointer != nullptr && !(found && found->flags == callersFlag && memoryOf(device).free(pointer)))
      throw invalidInput("{} is not from this device's drywave_allocate, or has been freed", pointer);
  });
}

drywave_status drywave_register(drywave_device* device, void* pointer, size_t bytes) {
  return call([&] {
    if (!memoryOf(device).registerRange(pointer, bytes))
      throw invalidInput("the {} bytes at {} are none, or overlap memory that the device knows", bytes, pointer);
  });
}

drywave_status drywave_unregister(drywave_device* device, void* pointer) {
  return call([&] {
    const std::scoped_lock lock(required(device, "device").turn);
    if (!memoryOf(device).unregisterRange(pointer))
      throw invalidInput("no registered memory starts at {}", pointer);
  });
}

drywave_status drywave_find_variable(drywave_device* device, drywave_kernel* kernel, const char* name, void** pointer,
                                     size_t* bytes) {
  return call([&] {
    const std::optional<device::Global> variable =
        required(device, "device").moduleOf(required(kernel, "kernel"))->findGlobal(&required(name, "name"));
    if (!variable)
      throw invalidInput("the code object of {} has no variable '{}'", kernel->signature, name);
    required(pointer, "pointer") = variable->address;
    required(bytes, "bytes") = variable->size;
  });
}
