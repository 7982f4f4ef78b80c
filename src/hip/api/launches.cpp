#include "hip/api/launches.h"

#include "hip/api/call.h"

#include <cstring>

namespace drywave::hip {

/// hipLaunchAttribute.
struct LaunchAttribute {
  static constexpr int cooperative = 2;

  int id;
  alignas(8) int value;
  std::array<uint8_t, 60> rest;
};

/// Both hipLaunchConfig_t and HIP_LAUNCH_CONFIG, which differ in the type of one member.
template <typename Size>
struct LaunchConfiguration {
  Dim3 grid, block;
  Size sharedBytes;
  Stream* stream;
  const LaunchAttribute* attributes;
  unsigned attributeCount;

  LaunchShape shape() const {
    LaunchShape shape{grid, block, sharedBytes};
    require(attributes != nullptr || attributeCount == 0);
    for (const LaunchAttribute& attribute : std::span(attributes, attributeCount))
      shape.cooperative |= attribute.id == LaunchAttribute::cooperative && attribute.value != 0;
    return shape;
  }
};

namespace {

/// What stands between <<< and >>>.
struct Configuration {
  LaunchShape shape;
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

/// The keys of the list that gives the arguments as one buffer.
constexpr uintptr_t bufferKey = 1, sizeKey = 2, endKey = 3;

void copyArguments(device::Launch& launch, void* const* extra) {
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

struct Request {
  const void* entry;
  LaunchShape shape;
  const Stream* stream;
  void* const* arguments;
  void* const* extra = nullptr;
  Event *start = nullptr, *stop = nullptr;
};

void submit(Runtime& runtime, const Request& request) {
  const std::shared_ptr<Stream> stream = runtime.streams.find(request.stream, Status::InvalidValue);
  const auto eventOf = [&](const Event* handle) {
    return handle != nullptr ? runtime.events.find(handle, Status::InvalidValue) : nullptr;
  };
  const std::shared_ptr<Event> start = eventOf(request.start), stop = eventOf(request.stop);
  KernelLaunch kernel =
      checkedLaunch(runtime, stream->gpu, request.entry, request.shape, request.arguments, request.extra);
  if (start)
    runtime.submit(*stream, RecordEvent{start});
  runtime.submit(*stream, std::move(kernel));
  if (stop)
    runtime.submit(*stream, RecordEvent{stop});
  forgetErrorBeforeLaunch();
}

Status launchByAddress(const Request& request) {
  return call([&](Runtime& runtime) { submit(runtime, request); });
}

Status launchByHandle(const Request& request) {
  const Status status = call([&](Runtime& runtime) {
    runtime.functions.find(static_cast<const Function*>(request.entry));
    submit(runtime, request);
  });
  // The module API has no word for a bad configuration.
  return status == Status::InvalidConfiguration ? endCall(Status::InvalidValue) : status;
}

} // namespace

KernelLaunch checkedLaunch(Runtime& runtime, Gpu& gpu, const void* entry, const LaunchShape& shape,
                           void* const* arguments, void* const* extra) {
  const std::shared_ptr<Function> function = runtime.findFunction(gpu, entry);
  device::Launch launch{.module = function->module,
                        .kernel = function->kernel,
                        .grid = shape.grid,
                        .block = shape.block,
                        .gridInWorkItems = shape.gridInWorkItems,
                        .dynamicLdsBytes = static_cast<uint32_t>(std::min<size_t>(shape.sharedBytes, UINT32_MAX)),
                        .stackBytes = static_cast<uint32_t>(gpu.settings.stackBytes),
                        .cooperative = shape.cooperative};
  require(arguments == nullptr || extra == nullptr);
  gpu.validate(launch);
  try {
    if (extra != nullptr)
      copyArguments(launch, extra);
    else
      gatherArguments(launch, arguments);
  } catch (const device::InvalidLaunch& invalid) {
    throw Refusal{Status::InvalidValue, invalid.what()};
  }
  return {entry, &gpu, std::move(launch)};
}

extern "C" {

Status __hipPushCallConfiguration(Dim3 grid, Dim3 block, size_t sharedBytes, Stream* stream) {
  pending = new Pending{{{grid, block, sharedBytes}, stream}, pending};
  return Status::Success;
}

Status __hipPopCallConfiguration(Dim3* grid, Dim3* block, size_t* sharedBytes, Stream** stream) {
  return query([&](Runtime&) {
    const Configuration configuration = popConfiguration();
    *grid = configuration.shape.grid;
    *block = configuration.shape.block;
    *sharedBytes = configuration.shape.sharedBytes;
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
    auto [shape, stream, arguments] = popConfiguration();
    runtime.checkHealth();
    size_t size = arguments.size();
    const std::array<void*, 5> extra{reinterpret_cast<void*>(bufferKey), arguments.data(),
                                     reinterpret_cast<void*>(sizeKey), &size, reinterpret_cast<void*>(endKey)};
    submit(runtime, {kernel, shape, stream, nullptr, extra.data()});
  });
}

Status hipLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t sharedBytes,
                       Stream* stream) {
  return launchByAddress({kernel, {grid, block, sharedBytes}, stream, arguments});
}

Status hipExtLaunchKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, size_t sharedBytes,
                          Stream* stream, Event* start, Event* stop) {
  return launchByAddress({kernel, {grid, block, sharedBytes}, stream, arguments, nullptr, start, stop});
}

Status hipLaunchCooperativeKernel(const void* kernel, Dim3 grid, Dim3 block, void** arguments, unsigned sharedBytes,
                                  Stream* stream) {
  return launchByAddress({kernel, {grid, block, sharedBytes, true}, stream, arguments});
}

Status hipLaunchKernelExC(const LaunchConfiguration<size_t>* configuration, const void* kernel, void** arguments) {
  return call([&](Runtime& runtime) {
    submit(runtime, {kernel, required(configuration).shape(), configuration->stream, arguments});
  });
}

Status hipDrvLaunchKernelEx(const LaunchConfiguration<unsigned>* configuration, Function* function, void** arguments,
                            void** extra) {
  return call([&](Runtime& runtime) {
    submit(runtime, {function, required(configuration).shape(), configuration->stream, arguments, extra});
  });
}

Status hipModuleLaunchKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                             unsigned blockY, unsigned blockZ, unsigned sharedBytes, Stream* stream, void** arguments,
                             void** extra) {
  return launchByHandle(
      {function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes}, stream, arguments, extra});
}

Status hipModuleLaunchCooperativeKernel(Function* function, unsigned gridX, unsigned gridY, unsigned gridZ,
                                        unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                                        Stream* stream, void** arguments) {
  return launchByHandle(
      {function, {{gridX, gridY, gridZ}, {blockX, blockY, blockZ}, sharedBytes, true}, stream, arguments});
}

Status hipExtModuleLaunchKernel(Function* function, unsigned itemsX, unsigned itemsY, unsigned itemsZ, unsigned blockX,
                                unsigned blockY, unsigned blockZ, size_t sharedBytes, Stream* stream, void** arguments,
                                void** extra, Event* start, Event* stop) {
  const LaunchShape shape{{itemsX, itemsY, itemsZ}, {blockX, blockY, blockZ}, sharedBytes, false, true};
  return launchByHandle({function, shape, stream, arguments, extra, start, stop});
}

} // extern "C"
} // namespace drywave::hip
