#include "verify/hip_library.h"

#include "support/process.h"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace drywave::verify {
namespace {

/// Numbers of hipError_t: out of memory, no device, and not supported.
constexpr std::array notTheKernelsFault{2, 100, 801};
/// From hipErrorIllegalAddress to hipErrorLaunchFailure.
constexpr int firstFault = 700, lastFault = 719;

void* open(const std::string& path) { return dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL); }

void* openInstalled() {
  std::vector<std::string> folders{"", "/opt/rocm/lib/"};
  if (const std::optional<std::string> root = environmentVariable("ROCM_PATH"))
    folders.insert(folders.begin(), *root + "/lib/");
  for (const std::string& folder : folders)
    for (const char* version : {".7", ".6", ".5", ""})
      if (void* handle = open(folder + "libamdhip64.so" + version))
        return handle;
  throw unsupported("no HIP runtime is installed; set ROCM_PATH, or name its libamdhip64 with --hip-library");
}

} // namespace

HipLibrary::HipLibrary(const std::string& path)
    : handle_(path.empty() ? openInstalled() : open(std::filesystem::absolute(path))) {
  if (handle_ == nullptr)
    throw invalidInput("cannot load the HIP runtime: {}", dlerror());
}

bool HipLibrary::has(const char* name) const { return dlsym(handle_, name) != nullptr; }

void* HipLibrary::require(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr)
    throw unsupported("the HIP runtime has no {}", name);
  return function;
}

std::string HipLibrary::name() const {
  Dl_info info{};
  dladdr(require("hipInit"), &info);
  return std::filesystem::canonical(info.dli_fname).filename();
}

void HipLibrary::check(const char* name, int status) const {
  if (status == 0)
    return;
  const ErrorKind kind = std::ranges::count(notTheKernelsFault, status) != 0 ? ErrorKind::Unsupported
                         : status >= firstFault && status <= lastFault       ? ErrorKind::KernelFault
                                                                             : ErrorKind::InvalidInput;
  const char* text = reinterpret_cast<const char* (*)(int)>(require("hipGetErrorName"))(status);
  throw Error(kind, fmt::format("{} returned {}", name, text != nullptr ? text : std::to_string(status)));
}

} // namespace drywave::verify
