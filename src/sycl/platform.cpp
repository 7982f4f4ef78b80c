#include "sycl/platform.h"

#include "sycl/tables.h"

#include <chrono>

namespace drywave::sycl {
namespace {

struct Adapter : Handle {
  Adapter() { references = 0; }
};

Adapter& theAdapter() {
  static Adapter adapter;
  return adapter;
}

Platform* findDevices() {
  auto platform = std::make_unique<Platform>();
  int count = 0, version = 0;
  if (hip::getDeviceCount.attempt(&count) == hip::Status::Success) {
    hip::runtimeGetVersion(&version);
    platform->version = "HIP " + std::to_string(version / 10'000'000) + '.' + std::to_string(version / 100'000 % 100);
    for (int ordinal = 0; ordinal < count; ++ordinal)
      platform->devices.push_back(new Device(ordinal));
  }
  return platform.release();
}

/// Whether the header of an offload bundle names the device's processor, with no setting that the device lacks.
bool isBuiltFor(const Device& device, std::string_view bundle) {
  constexpr std::string_view triple = "amdhsa--";
  constexpr size_t headerSize = 4096;
  const std::string_view header = bundle.substr(0, headerSize);
  const size_t start = header.find(triple);
  if (start == std::string_view::npos)
    return false;
  std::string_view target = header.substr(start + triple.size());
  target = target.substr(0, target.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789:+-"));
  for (size_t colon = 0; (colon = target.rfind(':')) != std::string_view::npos; target = target.substr(0, colon))
    if (!device.target.contains(target.substr(colon)))
      return false;
  return target == device.target.substr(0, device.target.find(':'));
}

/// A program that was built for several AMD targets has an image for each, all of the same kind. SYCL's runtime
/// attaches their bytes, so that they can be told apart. If none is for this device, HIP is left to say so.
uint32_t selectBinary(const Device& device, std::span<const DeviceBinary> binaries) {
  struct Image {
    const char* bytes;
    size_t size;
  };
  const DeviceBinary* chosen = nullptr;
  for (const DeviceBinary& binary : binaries) {
    const auto* image = static_cast<const Image*>(binary.next);
    if (binary.target == std::string_view("amdgcn") &&
        (chosen == nullptr || (image != nullptr && isBuiltFor(device, {image->bytes, image->size}))))
      chosen = &binary;
  }
  require(chosen != nullptr, Result::InvalidBinary);
  return chosen - binaries.data();
}

void addAdapterCalls(Calls& calls) {
  calls.add("urAdapterGet", [](uint32_t room, Adapter** adapters, uint32_t* count) {
    tellHandles(loaderFits() ? std::vector{&theAdapter()} : std::vector<Adapter*>(), room, adapters, count);
    if (adapters != nullptr && room != 0)
      ++theAdapter().references;
  });
  calls.add("urAdapterRetain", [](Adapter& adapter) { ++adapter.references; });
  calls.add("urAdapterRelease", [](Adapter& adapter) { --adapter.references; });
  calls.add("urAdapterGetLastError", [](Adapter&, const char*& message, int32_t& hipStatus) {
    message = lastFailure().message.c_str();
    hipStatus = lastFailure().hipStatus;
  });
  // There is no log: all that the adapter has to say goes with an error.
  calls.add("urAdapterSetLoggerCallback", [](Adapter&, Slot /*callback*/, void*, uint32_t /*level*/) {});
  calls.add("urAdapterSetLoggerCallbackLevel", [](Adapter&, uint32_t /*level*/) {});
  calls.addQuery("urAdapterGetInfo", [](Adapter& adapter, AdapterInfo what) -> Answer {
    switch (what) {
    case AdapterInfo::Backend:
      return Backend::Hip;
    case AdapterInfo::ReferenceCount:
      return adapter.references.load();
    case AdapterInfo::Version:
      return uint32_t{1};
    }
    unknownQuery();
  });
}

void addDeviceCalls(Calls& calls) {
  calls.add("urDeviceGet", [](Platform& platform, DeviceType type, uint32_t room, Device** devices, uint32_t* count) {
    const bool wantsGpus = type == DeviceType::Default || type == DeviceType::All || type == DeviceType::Gpu;
    tellHandles(wantsGpus ? platform.devices : std::vector<Device*>(), room, devices, count);
  });
  calls.add("urDeviceRetain", [](Device&) {});
  calls.add("urDeviceRelease", [](Device&) {});
  calls.add("urDeviceSelectBinary", [](Device& device, const DeviceBinary& first, uint32_t count, uint32_t& chosen) {
    chosen = selectBinary(device, {&first, count});
  });
  calls.add("urDeviceGetNativeHandle", [](Device& device, uintptr_t& native) { native = device.ordinal; });
  calls.add("urDeviceCreateWithNativeHandle", [](uintptr_t ordinal, Adapter&, const void*, Device*& device) {
    require(ordinal < Platform::get().devices.size(), Result::InvalidDevice);
    device = Platform::get().devices[ordinal];
  });
  calls.add("urDeviceGetGlobalTimestamps", [](Device&, uint64_t* onDevice, uint64_t* onHost) {
    const uint64_t now = hostTime();
    for (uint64_t* time : {onDevice, onHost})
      if (time != nullptr)
        *time = now;
  });

  calls.add("urUsmP2PEnablePeerAccessExp", [](Device& device, Device& peer) {
    const hip::CurrentDevice current(device.ordinal);
    hip::deviceEnablePeerAccess(peer.ordinal, 0);
  });
  calls.add("urUsmP2PDisablePeerAccessExp", [](Device& device, Device& peer) {
    const hip::CurrentDevice current(device.ordinal);
    hip::deviceDisablePeerAccess(peer.ordinal);
  });
  calls.addQuery("urUsmP2PPeerAccessGetInfoExp", [](Device& device, Device& peer, PeerInfo what) -> Answer {
    int possible = 0; // Whether atomics work depends on the link, so they are not promised.
    if (what == PeerInfo::AccessSupport)
      hip::deviceCanAccessPeer(&possible, device.ordinal, peer.ordinal);
    else if (what != PeerInfo::AtomicsSupport)
      unknownQuery();
    return possible;
  });
}

} // namespace

uint64_t hostTime() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

// The clock is read after the event has happened, so no command seems to start before it was submitted.
Epoch::Epoch(hip::Stream idleStream) : marker(idleStream, true) {
  hip::eventSynchronize(marker.event());
  time = hostTime();
}

uint64_t Epoch::timeOf(const hip::Marker& later) const {
  float milliseconds = 0;
  hip::eventSynchronize(later.event());
  hip::eventElapsedTime(&milliseconds, marker.event(), later.event());
  return time + static_cast<int64_t>(milliseconds * 1e6);
}

uint32_t Device::attribute(hip::Attribute which) const {
  int value = 0;
  hip::deviceGetAttribute(&value, which, ordinal);
  return value;
}

Sizes Device::attributes(hip::Attribute first) const {
  const auto along = [&](int axis) { return attribute(hip::Attribute{std::to_underlying(first) + axis}); };
  return {along(0), along(1), along(2)};
}

std::shared_ptr<const Epoch> Device::recentEpoch() {
  const hip::CurrentDevice current(ordinal);
  const std::scoped_lock lock(mutex_);
  if (idleStream_ == nullptr)
    hip::streamCreateWithPriority(&idleStream_, hip::streamNonBlocking, 0);
  if (!epoch_ || hostTime() - epoch_->time > 1'000'000'000)
    epoch_ = std::make_shared<Epoch>(idleStream_);
  return epoch_;
}

Platform& Platform::get() {
  static Platform& platform = *findDevices();
  return platform;
}

void addPlatformCalls(Calls& calls) {
  addAdapterCalls(calls);
  addDeviceCalls(calls);
  calls.add("urPlatformGet", [](Adapter&, uint32_t room, Platform** platforms, uint32_t* count) {
    Platform& platform = Platform::get();
    tellHandles(platform.devices.empty() ? std::vector<Platform*>() : std::vector{&platform}, room, platforms, count);
  });
  calls.add("urPlatformGetApiVersion", [](Platform&, uint32_t& version) { version = apiVersion; });
  // Programs come compiled, so no option of the compiler's has a counterpart here.
  calls.add("urPlatformGetBackendOption", [](Platform&, const char*, const char*& option) { option = ""; });
  calls.addQuery("urPlatformGetInfo", [](Platform& platform, PlatformInfo what) -> Answer {
    switch (what) {
    case PlatformInfo::Name:
      return "drywave HIP adapter";
    case PlatformInfo::VendorName:
      return "drywave";
    case PlatformInfo::Version:
      return platform.version;
    case PlatformInfo::Extensions:
      return "";
    case PlatformInfo::Profile:
      return "FULL_PROFILE";
    case PlatformInfo::Backend:
      return Backend::Hip;
    case PlatformInfo::Adapter:
      return &theAdapter();
    }
    unknownQuery();
  });
}

} // namespace drywave::sycl
