#include "hip/api/call.h"

#include <cstring>

namespace drywave::hip {
namespace {

/// What stands between <<< and >>>.
struct Configuration {
  Dim3 grid, block;
  size_t sharedBytes = 0;
  Stream* stream = nullptr;
  Bytes arguments; ///< From hipSetupArgument.
};

/// A stack, because working out one launch's arguments may make another. A plain pointer needs no destructor, so
/// launches still work after the thread's own destructors have run.
struct Pending {
  Configuration configuration;
  Pending* earlier;
};
thread_local Pending* pending = nullptr;

Configuration popConfiguration() {
  require(pending != nullptr, Status::MissingConfiguration);
  const std::unique_ptr<Pending> top(pending);
  pending = top->earlier;
  return std::move(top->configuration);
}

device::Launch prepare(Runtime& runtime, const Function& function, const Configuration& configuration) {
  device::Launch launch = runtime.prepare(function);
  launch.grid = configuration.grid;
  launch.block = configuration.block;
  launch.dynamicLdsBytes = std::min<size_t>(configuration.sharedBytes, UINT32_MAX);
  launch.arguments = configuration.arguments;
  return launch;
}

/// From a pointer to each argument.
void gatherArguments(device::Launch& launch, void* const* values) {
  if (values != nullptr && !launch.kernel->hasMetadata)
    throw Refusal{
        Status::InvalidValue,
        fmt::format("the kernel {} has no metadata, so its arguments must come as one buffer", launch.kernel->name)};
  for (const object::KernelArgument& argument : launch.kernel->arguments)
    if (!argument.hidden()) {
      require(values != nullptr && *values != nullptr);
      launch.setArgument(argument.offset, {static_cast<const uint8_t*>(*values++), argument.size});
    }
}

/// From a list of keys and values that gives the arguments as one buffer.
void copyArguments(device::Launch& launch, void* const* extra) {
  constexpr uintptr_t bufferKey = 1, sizeKey = 2, endKey = 3;
  const uint8_t* buffer = nullptr;
  const size_t* size = nullptr;
  for (uintptr_t key = 0; (key = reinterpret_cast<uintptr_t>(extra[0])) != endKey && key != 0; extra += 2) {
    require(key == bufferKey || key == sizeKey);
    if (key == bufferKey)
      buffer = static_cast<const uint8_t*>(extra[1]);
    else
      size = static_cast<const size_t*>(extra[1]);
  }
  require(required(size) == 0 || buffer != nullptr);
  launch.setArgument(0, {buffer, *size});
}

struct Extras {
  bool cooperative = false, gridInWorkItems = false;
  Event *start = nullptr, *stop = nullptr;
};

void submit(Runtime& runtime, device::Launch launch, const Stream* stream, const Extras& extras) {
  launch.cooperative = extras.cooperative;
  launch.gridInWorkItems = extras.gridInWorkItems;
  const std::shared_ptr<Event> stop = extras.stop != nullptr ? runtime.events.find(extras.stop) : nullptr;
  if (extras.start != nullptr)
    runtime.streams.record(*runtime.events.find(extras.start), stream);
  runtime.launch(std::move(launch), stream);
  if (stop)
    runtime.streams.record(*stop, stream);
}

Status launchByAddress(const void* kernel, const Configuration& configuration, void** arguments, Extras extras = {}) {
  return call([&](Runtime& runtime) {
    device::Launch launch = prepare(runtime, *Registry::get().kernel(runtime.device, kernel), configuration);
    gatherArguments(launch, arguments);
    submit(runtime, std::move(launch), configuration.stream, extras);
  });
}

Status launchByHandle(const Function* function, const Configuration& configuration, void** arguments, void** extra,
                      Extras extras = {}) {
  const Status status = call([&](Runtime& runtime) {
    require(arguments == nullptr || extra == nullptr);
    device::Launch launch = prepare(runtime, *runtime.functions.find(function), configuration);
    if (extra != nullptr)
      copyArguments(launch, extra);
    else
      gatherArguments(launch, arguments);
    submit(runtime, std::move(launch), configuration.stream, extras);
  });
  // The module API has no word for a bad configuration.
  return status == Status::InvalidConfiguration ? endCall(Status::InvalidValue) : status;
}

} // namespace

extern "C" {

Status __hipPushCallConfiguration(Dim3 grid, Dim3 block, size_t sharedBytes, Stream* stream) {
  pending = new Pending{{grid, block, sharedBytes, stream}, pending};
  return Status::Success;
}

Status __hipPopCallConfiguration(Dim3* grid, Dim3* block, size_t* sharedBytes, Stream** stream) {
  return query([&](Runtime&) {
    const Configuration configuration = popConfiguration();
    *grid = configuration.grid;
    *block = configuration.block;
    *sharedBytes = configuration.sharedBytes;
    *stream = configuration.stream;
  });
}

Status hipConfigureCall(Dim3 grid, Dim3 block, size_t sharedBytes, Stream* stream) {
  return __hipPushCallConfiguration(grid, block, sharedBytes, stream);
}

Status hipSetupArgument(const void* value, size_t size, size_t offset) {
  return query([&](Runtime&) {
    require(pending != nullptr, Status::MissingConfiguration);
    require(value != nullptr && std::max(offset, size) <= UINT16_MAX);
    Bytes& arguments = pending->configuration.arguments;
    arguments.resize(std::max(arguments.size(), offset + size));
    std::memcpy(arguments.data() + offset, value, size);
  });
}

Status hipLaunchByPtr(const void* kernel) {
  return query([&](Runtime& runtime) {
    const Configuration configuration = popConfiguration();
    runtime.checkHealth();
    runtime.launch(prepare(runtime, *Registry::get().kernel(runtime.device, kernel), configuration),
                   configuration.stream);
  });
}

Status hipLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t sharedBytes,
                       Stream* stream) {
  return launchByAddress(kernel, {grid, block, sharedBytes, stream}, arguments);
}

Status hipExtLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t sharedBytes,
                          Stream* stream, Event* start, Event* stop) {
  return launchByAddress(kernel, {grid, block, sharedBytes, stream}, arguments, {.start = start, .stop = stop});
}

Status hipLaunchCooperativeKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, unsigned sharedBytes,
                                  Stream* stream) {
  return launchByAddress(kernel, {grid, block, sharedBytes, stream}, arguments, {.cooperative = true});
}

Status hipModuleLaunchKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                             unsigned blockY, unsigned blockZ, unsigned sharedBytes, Stream* stream, void** arguments,
                             void** extra) {
  return launchByHandle(function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream}, arguments,
                        extra);
}

Status hipModuleLaunchCooperativeKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                                        Stream* stream, void** arguments) {
  return launchByHandle(function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, stream}, arguments,
                        nullptr, {.cooperative = true});
}

Status hipExtModuleLaunchKernel(Function* function, unsigned itemsX, unsigned itemsY, unsigned itemsZ, unsigned blockX,
                                unsigned blockY, unsigned blockZ, size_t sharedBytes, Stream* stream, void** arguments,
                                void** extra, Event* start, Event* stop) {
  return launchByHandle(function, {{itemsX, itemsY, itemsZ}, {blockX, blockY, blockZ}, sharedBytes, stream}, arguments,
                        extra, {.gridInWorkItems = true, .start = start, .stop = stop});
}

} // extern "C"
} // namespace drywave::hip
