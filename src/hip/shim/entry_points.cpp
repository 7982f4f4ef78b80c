// Programs may ask the library for its own functions by name.
#include "hip/shim/stubs.h"

#include <dlfcn.h>

#include <string>

namespace drywave::hip {
namespace {

constexpr int success = 0, invalidValue = 1;
constexpr uint64_t perThreadFlag = 2;

void* findExport(const std::string& name) {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&findExport), &self);
  void* library = dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  void* function = dlsym(library, name.c_str());
  dlclose(library);
  return function;
}

} // namespace

extern "C" {

/// `version` is 100 times the major version plus the minor one. `outcome` is 0 for a function found, and else 1.
int hipGetProcAddress(const char* name, void** function, int version, uint64_t flags, int* outcome) {
  if (name == nullptr || function == nullptr || flags > perThreadFlag)
    return invalidValue;
  *function = nullptr;
  // The headers rename the calls whose structures changed at 6.0, and those that use the per-thread stream.
  for (const char* suffix : {version >= 600 ? "R0600" : "", flags == perThreadFlag ? "_spt" : "", ""})
    if (*function == nullptr && std::string_view(name).starts_with("hip"))
      *function = findExport(std::string(name) + suffix);
  if (outcome != nullptr)
    *outcome = *function != nullptr ? 0 : 1;
  return *function != nullptr ? success : invalidValue;
}

int hipGetProcAddress_spt(const char* name, void** function, int version, uint64_t flags, int* outcome) {
  return hipGetProcAddress(name, function, version, flags != 0 ? flags : perThreadFlag, outcome);
}

int hipGetDriverEntryPoint(const char* name, void** function, uint64_t flags, int* outcome) {
  return hipGetProcAddress(name, function, 100 * hipMajor, flags, outcome);
}

int hipGetDriverEntryPoint_spt(const char* name, void** function, uint64_t flags, int* outcome) {
  return hipGetProcAddress_spt(name, function, 100 * hipMajor, flags, outcome);
}

} // extern "C"
} // namespace drywave::hip
