#include "engine/cuda/card.h"

#include "support/error.h"
#include "support/process.h"

#include <dlfcn.h>

#include <chrono>
#include <thread>

namespace drywave::engine::cuda {
namespace {

using api::Result;
using namespace std::chrono_literals;

/// Older cards cannot let the threads of a warp meet where the code says.
constexpr unsigned oldestSm = 70;

void* openDriver() {
  const std::string name = environmentVariable("DRYWAVE_CUDA_DRIVER").value_or("libcuda.so.1");
  void* library = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    throw unsupported("the cuda engine needs an NVIDIA GPU and its driver, and {} cannot be loaded; the engines auto, "
                      "interp and jit need neither",
                      name);
  return library;
}

/// Becomes a pointer to a function of any type.
struct Symbol {
  void* address;

  template <typename Signature>
  operator Signature*() const { // NOLINT(google-explicit-constructor)
    return reinterpret_cast<Signature*>(address);
  }
};

} // namespace

struct Card::Driver {
  Symbol find(const char* name) const {
    void* address = dlsym(library, name);
    if (address == nullptr)
      throw unsupported("the NVIDIA driver is too old: it has no {}", name);
    return {address};
  }

  void* library = openDriver();
  decltype(&api::cuInit) init = find("cuInit");
  decltype(&api::cuGetErrorString) describe = find("cuGetErrorString");
  decltype(&api::cuDeviceGet) getDevice = find("cuDeviceGet");
  decltype(&api::cuDeviceGetName) getName = find("cuDeviceGetName");
  decltype(&api::cuDeviceGetAttribute) getAttribute = find("cuDeviceGetAttribute");
  decltype(&api::cuDevicePrimaryCtxRetain) retainContext = find("cuDevicePrimaryCtxRetain");
  decltype(&api::cuCtxSetCurrent) setContext = find("cuCtxSetCurrent");
  decltype(&api::cuMemAlloc_v2) allocate = find("cuMemAlloc_v2");
  decltype(&api::cuMemFree_v2) free = find("cuMemFree_v2");
  decltype(&api::cuMemHostRegister_v2) pin = find("cuMemHostRegister_v2");
  decltype(&api::cuMemHostUnregister) unpin = find("cuMemHostUnregister");
  decltype(&api::cuMemHostGetDevicePointer_v2) findPinned = find("cuMemHostGetDevicePointer_v2");
  decltype(&api::cuMemcpyHtoDAsync_v2) upload = find("cuMemcpyHtoDAsync_v2");
  decltype(&api::cuMemcpyDtoHAsync_v2) download = find("cuMemcpyDtoHAsync_v2");
  decltype(&api::cuMemcpyDtoDAsync_v2) copy = find("cuMemcpyDtoDAsync_v2");
  decltype(&api::cuMemsetD8Async) fill = find("cuMemsetD8Async");
  decltype(&api::cuStreamCreate) createStream = find("cuStreamCreate");
  decltype(&api::cuStreamQuery) query = find("cuStreamQuery");
  decltype(&api::cuStreamSynchronize) synchronise = find("cuStreamSynchronize");
  decltype(&api::cuEventCreate) createEvent = find("cuEventCreate");
  decltype(&api::cuEventRecord) record = find("cuEventRecord");
  decltype(&api::cuEventElapsedTime) elapsed = find("cuEventElapsedTime");
  decltype(&api::cuModuleLoadDataEx) load = find("cuModuleLoadDataEx");
  decltype(&api::cuModuleUnload) unload = find("cuModuleUnload");
  decltype(&api::cuModuleGetFunction) getFunction = find("cuModuleGetFunction");
  decltype(&api::cuFuncSetAttribute) setAttribute = find("cuFuncSetAttribute");
  decltype(&api::cuLaunchKernel) launch = find("cuLaunchKernel");
};

Card& Card::get() {
  static Card& card = *new Card; // Threads may use it while the program exits.
  return card;
}

void Card::requireDriver() {
  if (Driver().init(0) != Result::Success)
    throw unsupported("the cuda engine needs an NVIDIA GPU, and the driver finds none");
}

Card::Card() : driver_(std::make_unique<Driver>()) {
  int device = 0;
  requireDriver();
  check(driver_->getDevice(&device, 0), "find a GPU");
  auto attribute = [&](api::DeviceAttribute which) {
    int value = 0;
    check(driver_->getAttribute(&value, which, device), "describe the GPU");
    return static_cast<unsigned>(value);
  };
  std::array<char, 256> name{};
  check(driver_->getName(name.data(), name.size() - 1, device), "name the GPU");
  name_ = name.data();
  sm_ = 10 * attribute(api::DeviceAttribute::Major) + attribute(api::DeviceAttribute::Minor);
  maxSharedBytes_ = attribute(api::DeviceAttribute::MaxSharedBytes);
  if (sm_ < oldestSm)
    throw unsupported("the cuda engine needs sm_{} or later, and the {} is sm_{}", oldestSm, name_, sm_);

  check(driver_->retainContext(&context_, device), "open the GPU");
  for (api::Stream* stream : {&kernels_, &copies_})
    check(enter().createStream(stream, api::nonBlockingStream), "make a stream");
  for (api::Event* event : {&start_, &end_})
    check(enter().createEvent(event, 0), "make an event");
}

Card::~Card() = default;

const Card::Driver& Card::enter() const {
  driver_->setContext(context_); // If this fails, so does the call that follows.
  return *driver_;
}

void Card::check(Result result, std::string_view action) const {
  if (result == Result::Success)
    return;
  const char* text = nullptr;
  driver_->describe(result, &text);
  throw unsupported("the NVIDIA driver cannot {}: {}", action, text != nullptr ? text : "an unknown error");
}

api::Address Card::allocate(uint64_t bytes) {
  api::Address address = 0;
  check(enter().allocate(&address, bytes), fmt::format("allocate {} bytes", bytes));
  return address;
}

void Card::free(api::Address address) noexcept { enter().free(address); }

api::Address Card::pin(uint64_t hostAddress, uint64_t bytes) {
  void* pointer = reinterpret_cast<void*>(hostAddress);
  api::Address address = 0;
  check(enter().pin(pointer, bytes, api::mappedHostMemory), fmt::format("pin {} bytes of host memory", bytes));
  check(enter().findPinned(&address, pointer, 0), "map host memory");
  return address;
}

void Card::unpin(uint64_t hostAddress) noexcept { enter().unpin(reinterpret_cast<void*>(hostAddress)); }

void Card::finishCopy(Result started) {
  check(started, "copy memory");
  check(driver_->synchronise(copies_), "copy memory");
}

void Card::upload(api::Address to, const void* from, uint64_t bytes) {
  finishCopy(enter().upload(to, from, bytes, copies_));
}
void Card::download(void* to, api::Address from, uint64_t bytes) {
  finishCopy(enter().download(to, from, bytes, copies_));
}
void Card::copy(api::Address to, api::Address from, uint64_t bytes) {
  finishCopy(enter().copy(to, from, bytes, copies_));
}
void Card::fill(api::Address to, uint8_t byte, uint64_t bytes) { finishCopy(enter().fill(to, byte, bytes, copies_)); }

std::shared_ptr<const Card::Function> Card::load(const std::string& image, uint32_t sharedBytes,
                                                 const std::string& kernel) {
  std::array<char, 1024> log{};
  std::array options{api::JitOption::ErrorLog, api::JitOption::ErrorLogBytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  api::Module module = nullptr;
  const Result loaded = enter().load(&module, image.c_str(), options.size(), options.data(), values.data());
  check(loaded, fmt::format("compile it ({})", log.data()));

  std::shared_ptr<Function> function(new Function{module, nullptr, sharedBytes}, [this](const Function* old) {
    enter().unload(old->module);
    delete old;
  });
  check(driver_->getFunction(&function->entry, module, kernel.c_str()), "load it");
  check(driver_->setAttribute(function->entry, api::FunctionAttribute::MaxDynamicSharedBytes,
                              static_cast<int>(sharedBytes)),
        fmt::format("give it {} bytes of shared memory", sharedBytes));
  return function;
}

double Card::run(const Function& function, std::array<uint32_t, 3> grid, std::array<uint32_t, 3> block,
                 void** parameters, const std::function<void()>& meanwhile) {
  check(enter().record(start_, kernels_), "launch it");
  check(driver_->launch(function.entry, grid[0], grid[1], grid[2], block[0], block[1], block[2], function.sharedBytes,
                        kernels_, parameters, nullptr),
        "launch it");
  check(driver_->record(end_, kernels_), "launch it");

  const auto drowsy = std::chrono::steady_clock::now() + 2ms;
  Result state{};
  while ((state = driver_->query(kernels_)) == Result::NotReady) {
    meanwhile();
    if (std::chrono::steady_clock::now() > drowsy)
      std::this_thread::sleep_for(100us);
  }
  check(state, "finish it");
  float milliseconds = 0;
  check(driver_->elapsed(&milliseconds, start_, end_), "time it");
  return milliseconds / 1e3;
}

} // namespace drywave::engine::cuda
