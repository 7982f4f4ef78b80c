// A stand-in for NVIDIA's driver, with which the CUDA engine can be tested on a machine that has no GPU. It compiles
// PTX with drywave's own front end, and runs the result on a device of the CPU.
//
// It is as strict as a card where that is cheap. A call needs a current context, a launch must be within an sm_80's
// limits, new memory is not zero, and a misaligned or stray access spoils the context for good. Unlike a card, it says
// on standard error what went wrong, and it cannot keep the host from reading device memory.
#pragma GCC visibility push(default)
#include "engine/cuda/driver_api.h"
#pragma GCC visibility pop

#include "check/dynamic/checker.h"
#include "device/queue.h"
#include "device/signature.h"
#include "support/file.h"
#include "support/hash.h"
#include "toolchain/compile.h"

#include <chrono>
#include <cstring>
#include <list>

namespace drywave::engine::cuda::api {
namespace {

constexpr Result invalidContext{201}, notFound{500}, illegalAddress{700}, alreadyRegistered{712}, notRegistered{713};
constexpr int usualSharedBytes = 48 << 10, maxSharedBytes = 163 << 10;

void* pointerTo(Address address) { return reinterpret_cast<void*>(address); }

} // namespace

struct OpaqueContext {
  /// Its waves are warps, and it has as much LDS as any card has shared memory.
  device::Device device{{.target = target::TargetId::parse("gfx1250"), .showProgress = false}};
  check::Collector findings;
  check::Checker checker{device, {.tools = {check::Tool::Memory}}, findings};
  std::atomic<bool> spoilt = false;

  void spoil(std::string_view reason) {
    if (!spoilt.exchange(true))
      fmt::print(stderr, "CUDA stand-in: {}\n", reason);
  }

  void run(const device::Launch& launch) {
    try {
      device.run(launch);
    } catch (const Error& error) {
      spoil(error.what());
    }
    for (const check::Finding& finding : findings.findings())
      spoil(finding.text());
  }

  bool holds(Address address, size_t bytes) const {
    const auto allocation = device.memory().find(pointerTo(address));
    return bytes == 0 || (allocation && bytes <= allocation->end() - address);
  }
};

struct OpaqueFunction {
  std::shared_ptr<device::Module> module;
  const object::Kernel* kernel = nullptr;
  int dynamicSharedBytes = usualSharedBytes;
};

struct OpaqueModule {
  std::shared_ptr<device::Module> module;
  std::list<OpaqueFunction> functions;
};

struct OpaqueStream {
  device::Queue queue{[](const std::exception_ptr&) { std::terminate(); }};
};

struct OpaqueEvent {
  std::atomic<double> milliseconds = 0;
  std::atomic<unsigned> pending = 0;
};

namespace {

thread_local Context current = nullptr;

// Neither of these is ever destroyed, since a kernel may be running when the process exits.
OpaqueContext& primary() {
  static auto& context = *new OpaqueContext;
  return context;
}

device::Queue& queueOf(Stream stream) {
  static auto& usual = *new OpaqueStream;
  return (stream != nullptr ? *stream : usual).queue;
}

Result health() { return current == nullptr ? invalidContext : current->spoilt ? illegalAddress : Result::Success; }

template <typename Call>
Result inContext(Call call) {
  return health() == Result::Success ? call() : health();
}

Result validIf(bool condition, Result otherwise = Result::InvalidValue) {
  return condition ? Result::Success : otherwise;
}

Result enqueue(Stream stream, bool isValid, device::Queue::Task task) {
  return inContext([&] {
    if (isValid)
      queueOf(stream).submit(std::move(task));
    return validIf(isValid);
  });
}

/// PTX ends at its first NUL, and a fatbin gives its size.
std::string_view contentsOf(const void* image) {
  const auto* text = static_cast<const char*>(image);
  if (!std::string_view(text).starts_with("\x50\xed\x55\xba"))
    return text;
  uint64_t body = 0;
  std::memcpy(&body, text + 8, sizeof body);
  return {text, 16 + body};
}

object::CodeObject compile(std::string_view image) {
  // The same image always gets the same path, which the build cache counts on.
  const std::string path = fmt::format("{}/module.{}", cacheFolder("sources/" + hashOf(asBytes(image)).substr(0, 16)),
                                       image.contains('\0') ? "fatbin" : "ptx");
  if (!isFile(path))
    writeFile(path, image);
  static const toolchain::Toolchain toolchain = toolchain::Toolchain::find();
  const toolchain::CompileRequest request{.sources = {path},
                                          .targets = {target::TargetId{primary().device.target().target}},
                                          .optimisation = "1",
                                          .lineTables = true,
                                          .defines = {"PTX_CHECK_ALIGNMENT"}};
  const MappedFile file(toolchain::compileCached(toolchain, request).path);
  return {file.bytes(), file.owner()};
}

void writeLog(std::string_view text, std::span<const JitOption> options, void** values) {
  const auto valueOf = [&](JitOption option) {
    const auto found = std::ranges::find(options, option);
    return found == options.end() ? nullptr : values[found - options.begin()];
  };
  if (const auto room = reinterpret_cast<size_t>(valueOf(JitOption::ErrorLogBytes)); room != 0) {
    auto* log = static_cast<char*>(valueOf(JitOption::ErrorLog));
    log[text.copy(log, room - 1)] = '\0';
  }
}

} // namespace

Result cuInit(unsigned flags) { return validIf(flags == 0); }

Result cuGetErrorString(Result result, const char** text) {
  *text = result == illegalAddress        ? "an illegal memory access was encountered"
          : result == invalidContext      ? "invalid device context"
          : result == Result::OutOfMemory ? "out of memory"
          : result == Result::InvalidPtx  ? "a PTX JIT compilation failed"
                                          : "invalid argument";
  return Result::Success;
}

Result cuDeviceGet(int* device, int ordinal) {
  *device = 0;
  return validIf(ordinal == 0);
}

Result cuDeviceGetName(char* name, int bytes, int device) {
  std::snprintf(name, bytes, "stand-in for an NVIDIA GPU");
  return validIf(device == 0);
}

Result cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int device) {
  *value = attribute == DeviceAttribute::Major ? 8 : attribute == DeviceAttribute::MaxSharedBytes ? maxSharedBytes : 0;
  return validIf(device == 0 && (*value != 0 || attribute == DeviceAttribute::Minor));
}

Result cuDevicePrimaryCtxRetain(Context* context, int device) {
  *context = &primary();
  return validIf(device == 0);
}

Result cuCtxSetCurrent(Context context) {
  current = context;
  return Result::Success;
}

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  *total = primary().device.memory().capacity();
  *free = *total - primary().device.memory().used();
  return health();
}

Result cuMemAlloc_v2(Address* address, size_t bytes) {
  return inContext([&] {
    if (bytes == 0)
      return Result::InvalidValue;
    void* memory = primary().device.memory().allocate(bytes);
    if (memory != nullptr)
      std::memset(memory, 0xcd, std::min<size_t>(bytes, 1 << 20));
    *address = reinterpret_cast<Address>(memory);
    return validIf(memory != nullptr, Result::OutOfMemory);
  });
}

Result cuMemFree_v2(Address address) {
  return inContext([&] { return validIf(primary().device.memory().free(pointerTo(address))); });
}

Result cuMemHostRegister_v2(void* pointer, size_t bytes, unsigned /*flags*/) {
  return inContext([&] { return validIf(primary().device.memory().registerRange(pointer, bytes), alreadyRegistered); });
}

Result cuMemHostUnregister(void* pointer) {
  return inContext([&] { return validIf(primary().device.memory().unregisterRange(pointer), notRegistered); });
}

Result cuMemHostGetDevicePointer_v2(Address* address, void* pointer, unsigned flags) {
  *address = reinterpret_cast<Address>(pointer);
  return inContext([&] { return validIf(flags == 0 && primary().holds(*address, 1)); });
}

Result cuMemcpyHtoDAsync_v2(Address to, const void* from, size_t bytes, Stream stream) {
  const auto* first = static_cast<const uint8_t*>(from);
  return enqueue(stream, primary().holds(to, bytes), [to, staged = Bytes(first, first + bytes)] {
    std::ranges::copy(staged, static_cast<uint8_t*>(pointerTo(to)));
  });
}

Result cuMemcpyDtoHAsync_v2(void* to, Address from, size_t bytes, Stream stream) {
  // As for pageable memory, the call returns when the copy is done.
  const Result result =
      enqueue(stream, primary().holds(from, bytes), [=] { std::memmove(to, pointerTo(from), bytes); });
  return result == Result::Success ? cuStreamSynchronize(stream) : result;
}

Result cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, Stream stream) {
  return enqueue(stream, primary().holds(to, bytes) && primary().holds(from, bytes),
                 [=] { std::memmove(pointerTo(to), pointerTo(from), bytes); });
}

Result cuMemsetD8Async(Address to, unsigned char byte, size_t bytes, Stream stream) {
  return enqueue(stream, primary().holds(to, bytes), [=] { std::memset(pointerTo(to), byte, bytes); });
}

Result cuStreamCreate(Stream* stream, unsigned /*flags*/) {
  *stream = new OpaqueStream;
  return health();
}

Result cuStreamQuery(Stream stream) { return queueOf(stream).idle() ? health() : Result::NotReady; }

Result cuStreamSynchronize(Stream stream) {
  queueOf(stream).synchronize();
  return health();
}

Result cuEventCreate(Event* event, unsigned /*flags*/) {
  *event = new OpaqueEvent;
  return health();
}

Result cuEventRecord(Event event, Stream stream) {
  ++event->pending;
  return enqueue(stream, true, [event] {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    event->milliseconds = std::chrono::duration<double, std::milli>(now).count();
    --event->pending;
  });
}

Result cuEventElapsedTime(float* milliseconds, Event start, Event end) {
  if (start->pending != 0 || end->pending != 0)
    return Result::NotReady;
  *milliseconds = static_cast<float>(end->milliseconds - start->milliseconds);
  return health();
}

Result cuModuleLoadDataEx(Module* module, const void* image, unsigned count, JitOption* options, void** values) {
  return inContext([&] {
    try {
      *module = new OpaqueModule{std::make_shared<device::Module>(primary().device, compile(contentsOf(image)))};
      return Result::Success;
    } catch (const Error& error) {
      writeLog(error.what(), {options, count}, values);
      return Result::InvalidPtx;
    }
  });
}

Result cuModuleUnload(Module module) {
  delete module;
  return health();
}

Result cuModuleGetFunction(Function* function, Module module, const char* name) {
  for (const object::Kernel& kernel : module->module->code().kernels()) {
    if (kernel.name == name) {
      *function = &module->functions.emplace_back(module->module, &kernel);
      return health();
    }
  }
  return notFound;
}

Result cuFuncSetAttribute(Function function, FunctionAttribute attribute, int value) {
  if (attribute != FunctionAttribute::MaxDynamicSharedBytes || value < 0 || value > maxSharedBytes)
    return Result::InvalidValue;
  function->dynamicSharedBytes = value;
  return health();
}

Result cuLaunchKernel(Function function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned sharedBytes, Stream stream, void** parameters,
                      void** extra) {
  if (extra != nullptr || std::max(gridY, gridZ) > 65535 || std::cmp_greater(sharedBytes, function->dynamicSharedBytes))
    return Result::InvalidValue;
  device::Launch launch{.module = function->module,
                        .kernel = function->kernel,
                        .grid = {gridX, gridY, gridZ},
                        .block = {blockX, blockY, blockZ},
                        .dynamicLdsBytes = sharedBytes};
  for (const object::KernelArgument& argument : device::explicitArguments(*function->kernel))
    launch.setArgument(argument.offset, {static_cast<const uint8_t*>(*parameters++), argument.size});
  try {
    primary().device.validate(launch);
  } catch (const device::InvalidLaunch&) {
    return Result::InvalidValue;
  }
  return enqueue(stream, true, [launch = std::move(launch)] { primary().run(launch); });
}

} // namespace drywave::engine::cuda::api
