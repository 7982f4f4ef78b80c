#include "hip/api/call.h"
#include "hip/reporting.h"

#include <dlfcn.h>

namespace drywave::hip {
namespace {

void* findFunction(const std::string& name) {
  static void* const self = [] {
    Dl_info place;
    dladdr(reinterpret_cast<void*>(&findFunction), &place);
    return dlopen(place.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  }();
  return dlsym(self, name.c_str());
}

Binding bind(const char* name) {
  constexpr std::string_view perThreadSuffix = "_spt";
  std::string plain = name;
  const bool perThread = plain.ends_with(perThreadSuffix);
  if (perThread)
    plain.resize(plain.size() - perThreadSuffix.size());

  void* function = findFunction(plain);
  if (function == nullptr) {
    reportUnsupported(name);
    endCall(Status::NotSupported);
    return {};
  }
  Streams::usePerThreadDefault(perThread);
  return {function, !perThread};
}

void add(const Registration& registration) { Registry::get().add(registration); }

/// The library that holds the code is about to be unmapped.
void remove(const FatBinary* binary) {
  if (Registry::get().isLoaded(binary))
    Runtime::get().streams.synchronize();
  Registry::get().remove(binary);
}

} // namespace

// Kernels go on while the program exits, so the core's static objects must never be destroyed. The linker sends here
// what registers their destructors, and also `atexit`, which passes no object.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" int __real___cxa_atexit(void (*function)(void*), void* object, void* library);
extern "C" int __wrap___cxa_atexit(void (*function)(void*), void* object, void* library) {
  return object != nullptr ? 0 : __real___cxa_atexit(function, object, library);
}
// NOLINTEND(readability-identifier-naming)

const Core* drywaveCore(int hipMajor) {
  static constexpr Core core{bind, add, remove};
  setProgramVersion(hipMajor);
  return &core;
}

} // namespace drywave::hip
