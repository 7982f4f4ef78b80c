// There is one device, and it has one context.
#include "hip/api/call.h"
#include "hip/api/properties.h"

namespace drywave::hip {
namespace {

constexpr const char* pciAddress = "0000:00:00.0";

/// For the calls that report one thing about a device.
template <typename T, typename Answer>
Status tell(T* result, int ordinal, Answer answer) {
  return query([&](Runtime& runtime) {
    T& place = required(result);
    checkDevice(ordinal);
    place = answer(runtime);
  });
}

template <typename T>
Status tellConstant(T* result, int ordinal, T value) {
  return tell(result, ordinal, [=](Runtime&) { return value; });
}

Status tellText(char* text, int size, int ordinal, std::string_view (*answer)(Runtime&)) {
  return query([&](Runtime& runtime) {
    require(text != nullptr && size > 0);
    checkDevice(ordinal);
    text[answer(runtime).copy(text, size - 1)] = '\0';
  });
}

std::atomic<size_t>& limitOf(DeviceSettings& settings, unsigned which) {
  const std::array limits{&settings.stackBytes, &settings.printfBytes, &settings.heapBytes};
  require(which < limits.size(), Status::UnsupportedLimit);
  return *limits[which];
}

Runtime* contextOf(Runtime& runtime) { return &runtime; }

} // namespace

extern "C" {

Status hipInit(unsigned flags) {
  return query([&](Runtime&) { require(flags == 0); });
}

/// Each library answers as the last release of its line that this runtime follows.
Status hipRuntimeGetVersion(int* version) {
  const int major = programVersion(), minor = major == 5 ? 7 : major == 6 ? 4 : 1;
  return tellConstant(version, 0, major * 10'000'000 + minor * 100'000);
}

Status hipGetDeviceCount(int* count) { return tellConstant(count, 0, 1); }
Status hipGetDevice(int* ordinal) { return tellConstant(ordinal, 0, 0); }
Status hipDeviceGet(int* device, int ordinal) { return tellConstant(device, ordinal, 0); }

Status hipSetDevice(int ordinal) {
  return query([&](Runtime&) { checkDevice(ordinal); });
}

Status hipChooseDevice(int* ordinal, const void* wanted) {
  return wanted != nullptr ? hipGetDevice(ordinal) : endCall(Status::InvalidValue);
}

Status hipDeviceSynchronize() {
  return call([](Runtime& runtime) { runtime.synchronize(); });
}

Status hipDeviceReset() {
  return query([](Runtime& runtime) { runtime.reset(); });
}

Status hipGetDevicePropertiesR0000(PropertiesV5* properties, int ordinal) {
  return tell(properties, ordinal, [](Runtime& runtime) { return propertiesV5Of(runtime.device); });
}

Status hipGetDevicePropertiesR0600(Properties* properties, int ordinal) {
  return tell(properties, ordinal, [](Runtime& runtime) { return propertiesOf(runtime.device); });
}

Status hipDeviceGetAttribute(int* value, int attribute, int ordinal) {
  return tell(value, ordinal, [&](Runtime& runtime) { return attributeOf(runtime.device, attribute); });
}

Status hipDeviceTotalMem(size_t* bytes, int ordinal) {
  return tell(bytes, ordinal, [](Runtime& runtime) { return runtime.device.memory().capacity(); });
}

Status hipDeviceGetUuid(std::array<char, 16>* uuid, int ordinal) {
  return tell(uuid, ordinal, [](Runtime& runtime) { return propertiesOf(runtime.device).uuid; });
}

Status hipDeviceComputeCapability(int* major, int* minor, int ordinal) {
  return tell(major, ordinal, [&](Runtime& runtime) {
    const Properties properties = propertiesOf(runtime.device);
    required(minor) = properties.minor;
    return properties.major;
  });
}

Status hipDeviceGetName(char* name, int size, int ordinal) {
  return tellText(name, size, ordinal, [](Runtime& runtime) { return runtime.device.target()->product.name; });
}

Status hipDeviceGetPCIBusId(char* address, int size, int ordinal) {
  return tellText(address, size, ordinal, [](Runtime&) { return std::string_view(pciAddress); });
}

Status hipDeviceGetByPCIBusId(int* ordinal, const char* address) {
  const bool isOurs = address != nullptr && std::string_view(address) == pciAddress;
  return isOurs ? hipGetDevice(ordinal) : endCall(Status::InvalidValue);
}

/// A device is not its own peer.
Status hipDeviceCanAccessPeer(int* can, int ordinal, int peer) { return tellConstant(can, ordinal | peer, 0); }
Status hipDeviceEnablePeerAccess(int /*peer*/, unsigned /*flags*/) { return endCall(Status::InvalidDevice); }
Status hipDeviceDisablePeerAccess(int /*peer*/) { return endCall(Status::InvalidDevice); }

Status hipDeviceGetLimit(size_t* value, unsigned which) {
  return tell(value, 0, [&](Runtime& runtime) { return limitOf(runtime.settings, which).load(); });
}

Status hipDeviceSetLimit(unsigned which, size_t value) {
  return call([&](Runtime& runtime) {
    std::atomic<size_t>& limit = limitOf(runtime.settings, which);
    require(&limit != &runtime.settings.stackBytes || value <= device::maxScratchBytes);
    limit = value;
  });
}

Status hipGetDeviceFlags(unsigned* flags) {
  return tell(flags, 0, [](Runtime& runtime) { return runtime.settings.flags.load(); });
}

Status hipSetDeviceFlags(unsigned flags) {
  return call([&](Runtime& runtime) {
    constexpr unsigned known = 0x1f;
    require((flags & ~known) == 0);
    runtime.settings.flags = flags;
  });
}

// AMD's GPUs have one arrangement of caches and one width of LDS banks, whatever a program prefers.
Status hipDeviceGetCacheConfig(int* preference) { return tellConstant(preference, 0, 0); }
Status hipDeviceGetSharedMemConfig(int* bankSize) { return tellConstant(bankSize, 0, 1); }
Status hipDeviceSetCacheConfig(unsigned preference) {
  return query([&](Runtime&) { require(preference <= 3); });
}
Status hipDeviceSetSharedMemConfig(unsigned bankSize) {
  return query([&](Runtime&) { require(bankSize <= 2); });
}

Status hipCtxCreate(Runtime** context, unsigned /*flags*/, int ordinal) { return tell(context, ordinal, contextOf); }
Status hipCtxGetCurrent(Runtime** context) { return tell(context, 0, contextOf); }
Status hipDevicePrimaryCtxRetain(Runtime** context, int ordinal) { return tell(context, ordinal, contextOf); }
Status hipDevicePrimaryCtxRelease(int ordinal) { return hipSetDevice(ordinal); }

Status hipCtxSetCurrent(const Runtime* context) {
  return query([&](Runtime& runtime) { require(context == nullptr || context == &runtime, Status::InvalidContext); });
}

Status hipCtxDestroy(const Runtime* context) {
  return query([&](Runtime& runtime) { require(context == &runtime); });
}

} // extern "C"
} // namespace drywave::hip
