#include "sycl/hip.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>

namespace drywave::sycl::hip {
namespace {

void* openAnyVersion(const std::string& folder, int mode = 0) {
  for (const char* name : {"libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"})
    if (void* library = dlopen((folder + name).c_str(), RTLD_NOW | RTLD_LOCAL | mode))
      return library;
  return nullptr;
}

/// A program that uses HIP itself must share its runtime with SYCL.
void* openRuntime() {
  void* library = openAnyVersion("", RTLD_NOLOAD);
  if (const char* rocm = std::getenv("ROCM_PATH"); library == nullptr && rocm != nullptr && *rocm != '\0')
    library = openAnyVersion(std::string(rocm) + "/lib/");
  for (const char* folder : {"", "/opt/rocm/lib/"})
    if (library == nullptr)
      library = openAnyVersion(folder);
  if (library == nullptr)
    std::fputs("drywave: the SYCL adapter finds no libamdhip64 of version 5, 6 or 7; use 'drywave run', or set "
               "ROCM_PATH\n",
               stderr);
  return library;
}

void* runtime() {
  static void* library = openRuntime();
  return library;
}

} // namespace

bool hasRuntime() { return runtime() != nullptr; }

void* find(const char* name) { return hasRuntime() ? dlsym(runtime(), name) : nullptr; }

void check(const char* name, Status status) {
  if (status == Status::Success)
    return;
  const auto nameOf = reinterpret_cast<const char* (*)(Status)>(find("hipGetErrorName"));
  throw Failure{status == Status::OutOfMemory ? Result::OutOfDeviceMemory : Result::AdapterSpecific,
                std::string(name) + " returned " + (nameOf != nullptr ? nameOf(status) : "an error"),
                static_cast<int>(status)};
}

void forgetError() {
  static const auto getLastError = reinterpret_cast<Status (*)()>(find("hipGetLastError"));
  if (getLastError != nullptr)
    getLastError();
}

/// Nothing but hipDeviceProp_t has the name, and that was laid out anew in HIP 6.
std::string targetOf(int device) {
  constexpr const char* sinceSix = "hipGetDevicePropertiesR0600";
  const bool isNew = find(sinceSix) != nullptr;
  alignas(8) std::array<char, 2048> properties{};
  Call<void*, int>(isNew ? sinceSix : "hipGetDeviceProperties")(properties.data(), device);
  return &properties[isNew ? 1160 : 396];
}

CurrentDevice::CurrentDevice(int ordinal) : ordinal_(ordinal) {
  getDevice(&previous_);
  if (previous_ != ordinal_)
    setDevice(ordinal_);
}

CurrentDevice::~CurrentDevice() {
  if (previous_ != ordinal_)
    setDevice.attempt(previous_);
}

Marker::Marker(Stream stream, bool keepsTime) {
  eventCreateWithFlags(&event_, keepsTime ? 0 : eventDisableTiming);
  if (const Status status = eventRecord.attempt(event_, stream); status != Status::Success) {
    eventDestroy.attempt(event_);
    check("hipEventRecord", status);
  }
}

} // namespace drywave::sycl::hip
