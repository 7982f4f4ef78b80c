#include "hip/api/call.h"
#include "hip/api/properties.h"

#include <algorithm>
#include <bit>

namespace drywave::hip {
namespace {

/// For the calls that report one thing about a device.
template <typename T, typename Answer>
Status tell(T* result, int ordinal, Answer answer) {
  return query([&](Runtime& runtime) {
    T& place = required(result);
    place = answer(runtime.gpus[ordinal]);
  });
}

template <typename T>
Status tellConstant(T* result, T value) {
  return query([&](Runtime&) { required(result) = value; });
}

/// Cuts the text short where it does not fit, and says whether it did.
bool copyText(char* place, int size, std::string_view text) {
  require(place != nullptr && size > 0);
  place[text.copy(place, size - 1)] = '\0';
  return std::ssize(text) < size;
}

std::string pciAddressOf(const Gpu& gpu) { return fmt::format("0000:{:02x}:00.0", pciBusOf(gpu)); }

std::atomic<size_t>& limitOf(DeviceSettings& settings, unsigned which) {
  const std::array limits{&settings.stackBytes, &settings.printfBytes, &settings.heapBytes};
  const bool isPastTheLast = programVersion() > 5 && static_cast<int>(which) >= 0;
  require(which < limits.size(), isPastTheLast ? Status::InvalidValue : Status::UnsupportedLimit);
  return *limits[which];
}

} // namespace

extern "C" {

Status hipInit(unsigned flags) {
  return query([&](Runtime&) { require(flags == 0); });
}

/// Each library answers as the last release of its line that this runtime follows. That needs no device.
Status hipRuntimeGetVersion(int* version) {
  const int major = programVersion(), minor = major == 5 ? 7 : major == 6 ? 4 : 1;
  tellIfAsked(version, major * 10'000'000 + minor * 100'000);
  return endCall(version != nullptr ? Status::Success : Status::InvalidValue);
}

Status hipGetDeviceCount(int* count) {
  tellIfAsked(count, 0);
  return query([&](Runtime& runtime) { required(count) = runtime.gpus.count(); });
}

Status hipGetDevice(int* ordinal) {
  return query([&](Runtime& runtime) { required(ordinal) = runtime.gpu().ordinal; });
}

Status hipDeviceGet(int* device, int ordinal) {
  return tell(device, ordinal, [](const Gpu& gpu) { return gpu.ordinal; });
}

Status hipSetDevice(int ordinal) {
  return query([&](Runtime& runtime) { Gpus::makeCurrent(runtime.gpus[ordinal]); });
}

/// The devices are alike and always free, so here and below the first will do.
Status hipChooseDevice(int* ordinal, const void* wanted) {
  return wanted != nullptr ? tellConstant(ordinal, 0) : endCall(Status::InvalidValue);
}

Status hipSetValidDevices(const int* ordinals, int count) {
  return query([&](Runtime& runtime) {
    require(count >= 0 && count <= runtime.gpus.count() && (count == 0 || ordinals != nullptr));
    for (int i = 0; i < count; ++i)
      require(runtime.gpus.has(ordinals[i]), Status::InvalidDevice);
    Gpus::makeCurrent(runtime.gpus[count != 0 ? ordinals[0] : 0]);
  });
}

Status hipDeviceSynchronize() {
  return call([](Runtime& runtime) {
    runtime.streams.checkDeviceWait(runtime.gpu());
    runtime.synchronize(runtime.gpu());
  });
}

Status hipDeviceReset() {
  return query([](Runtime& runtime) { runtime.reset(runtime.gpu()); });
}

Status hipGetDevicePropertiesR0000(PropertiesV5* properties, int ordinal) {
  return tell(properties, ordinal, propertiesV5Of);
}

Status hipGetDevicePropertiesR0600(Properties* properties, int ordinal) {
  return tell(properties, ordinal, propertiesOf);
}

Status hipDeviceGetAttribute(int* value, int attribute, int ordinal) {
  // These two are the addresses of registers, which there are not.
  constexpr int flushMemory = 10005, flushRegisters = 10006;
  if (attribute == flushMemory || attribute == flushRegisters)
    return tell(reinterpret_cast<void**>(value), ordinal, [](const Gpu&) { return nullptr; });
  return tell(value, ordinal, [&](const Gpu& gpu) { return attributeOf(gpu, attribute); });
}

Status hipDeviceTotalMem(size_t* bytes, int ordinal) {
  return tell(bytes, ordinal, [](Gpu& gpu) { return gpu.device.memory().capacity(); });
}

Status hipDeviceGetUuid(std::array<char, 16>* uuid, int ordinal) {
  return tell(uuid, ordinal, [](const Gpu& gpu) { return propertiesOf(gpu).uuid; });
}

Status hipDeviceComputeCapability(int* major, int* minor, int ordinal) {
  return tell(major, ordinal, [&](const Gpu& gpu) {
    const Properties properties = propertiesOf(gpu);
    required(minor) = properties.minor;
    return properties.major;
  });
}

Status hipDeviceGetName(char* name, int size, int ordinal) {
  return query([&](Runtime& runtime) { copyText(name, size, runtime.gpus[ordinal].target().product.name); });
}

Status hipDeviceGetPCIBusId(char* address, int size, int ordinal) {
  return query([&](Runtime& runtime) { require(copyText(address, size, pciAddressOf(runtime.gpus[ordinal]))); });
}

Status hipDeviceGetByPCIBusId(int* ordinal, const char* address) {
  return query([&](Runtime& runtime) {
    require(address != nullptr);
    const auto found = std::ranges::find(runtime.gpus, address, pciAddressOf);
    require(found != runtime.gpus.end());
    required(ordinal) = found->ordinal;
  });
}

Status hipDeviceGetLimit(size_t* value, unsigned which) {
  return query([&](Runtime& runtime) {
    size_t& place = required(value);
    place = limitOf(runtime.gpu().settings, which);
  });
}

Status hipDeviceSetLimit(unsigned which, size_t value) {
  return call([&](Runtime& runtime) {
    DeviceSettings& settings = runtime.gpu().settings;
    std::atomic<size_t>& limit = limitOf(settings, which);
    require(&limit != &settings.stackBytes || value <= device::maxScratchBytes);
    limit = value;
  });
}

Status hipGetDeviceFlags(unsigned* flags) {
  return query([&](Runtime& runtime) { required(flags) = runtime.gpu().settings.flags; });
}

/// Only the way of waiting is kept.
Status hipSetDeviceFlags(unsigned flags) {
  return call([&](Runtime& runtime) {
    constexpr unsigned known = 0x1f, waysOfWaiting = 7;
    require((flags & ~known) == 0 && std::popcount(flags & waysOfWaiting) <= 1);
    runtime.gpu().settings.flags = flags & waysOfWaiting;
  });
}

// There is no profiler to start or stop.
Status hipProfilerStart() {
  return query([](Runtime&) {});
}

// AMD's GPUs have one arrangement of caches and one width of LDS banks, whatever a program prefers.
Status hipDeviceGetCacheConfig(int* preference) { return tellConstant(preference, 0); }
Status hipDeviceGetSharedMemConfig(int* bankSize) { return tellConstant(bankSize, 1); }
Status hipDeviceSetCacheConfig(unsigned /*preference*/) {
  return query([](Runtime&) {});
}
Status hipDeviceSetSharedMemConfig(unsigned bankSize) {
  return query([&](Runtime&) { require(bankSize <= 2); });
}

} // extern "C"
} // namespace drywave::hip
