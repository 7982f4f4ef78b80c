// The library that programs link. Loading the core means loading LLVM, so that waits for the first real call.
// Until then, what static constructors register is only written down.
#include "hip/shim/core.h"
#include "hip/shim/stubs.h"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <string>
#include <utility>
#include <vector>

namespace drywave::hip {
namespace {

/// Made absolute at once, because the program may change its working folder.
std::string findCore() {
  Dl_info self;
  dladdr(reinterpret_cast<void*>(&findCore), &self);
  char* resolved = realpath(self.dli_fname, nullptr);
  const std::string path = resolved != nullptr ? resolved : self.dli_fname;
  std::free(resolved);
  return path.substr(0, path.rfind('/') + 1) + "libdrywave-hip.so";
}

/// Symbol versions keep shared builds of LLVM apart, but a copy that is linked into the program has none, and would
/// take the place of ours. Binding deeply prevents that. Sanitizers forbid it, so it is kept for when it is needed.
int loadingMode() {
  constexpr const char* inEveryLlvm = "_ZN4llvm11raw_ostream5writeEPKcm";
  Dl_info other;
  const bool isLinkedIn =
      dladdr(dlsym(RTLD_DEFAULT, inEveryLlvm), &other) != 0 && !std::string_view(other.dli_fname).contains("/libLLVM");
  return RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE | (isLinkedIn ? RTLD_DEEPBIND : 0);
}

class Shim {
public:
  /// Never destroyed, since programs call HIP from their destructors.
  static Shim& get() {
    static Shim& shim = *new Shim;
    return shim;
  }

  /// Null when it cannot be loaded.
  const Core* core() {
    if (const Core* core = core_)
      return core;
    // Without our lock: static constructors take it while they hold the dynamic linker's.
    void* library = dlopen(path_.c_str(), loadingMode());
    if (library == nullptr) {
      if (!complained_.exchange(true))
        std::fprintf(stderr, "drywave: %s\n", dlerror());
      return nullptr;
    }
    const Core* core = reinterpret_cast<decltype(&drywaveCore)>(dlsym(library, "drywaveCore"))(hipMajor);

    const std::lock_guard lock(mutex_);
    for (const Registration& registration : std::exchange(waiting_, {}))
      core->add(registration);
    return core_ = core;
  }

  void add(const Registration& registration) {
    const std::lock_guard lock(mutex_);
    if (const Core* core = core_)
      core->add(registration);
    else
      waiting_.push_back(registration);
  }

  void remove(const FatBinary* binary) {
    std::unique_lock lock(mutex_);
    std::erase_if(waiting_, [=](const Registration& registration) { return registration.binary == binary; });
    lock.unlock();
    if (const Core* core = core_)
      core->remove(binary);
  }

private:
  std::string path_ = findCore();
  std::mutex mutex_;
  std::atomic<const Core*> core_ = nullptr;
  std::atomic<bool> complained_ = false;
  std::vector<Registration> waiting_;
};

[[gnu::constructor]] void start() { Shim::get(); }

} // namespace

extern "C" {

void* drywaveResolve(Export& entry) {
  const Core* core = Shim::get().core();
  if (core == nullptr)
    return nullptr;
  const Binding binding = core->bind(entry.implementation);
  if (binding.lasts)
    entry.target = binding.function;
  return binding.function;
}

const FatBinary* __hipRegisterFatBinary(const FatBinary* binary) { return binary; }

void __hipUnregisterFatBinary(const FatBinary* binary) { Shim::get().remove(binary); }

void __hipRegisterFunction(const FatBinary* binary, void* host, const char* /*stubName*/, const char* name) {
  Shim::get().add({Registration::Kind::Kernel, binary, host, name});
}

void __hipRegisterVar(const FatBinary* binary, void* host, const char* /*hostName*/, const char* name) {
  Shim::get().add({Registration::Kind::Variable, binary, host, name});
}

/// Textures and surfaces are variables too. What is not implemented is refused when the program binds them.
void __hipRegisterTexture(const FatBinary* binary, void* host, const char* hostName, const char* name) {
  __hipRegisterVar(binary, host, hostName, name);
}

void __hipRegisterSurface(const FatBinary* binary, void* host, const char* hostName, const char* name) {
  __hipRegisterVar(binary, host, hostName, name);
}

/// Host code reaches the variable through `pointer`, perhaps before any HIP call.
void __hipRegisterManagedVar(const FatBinary* binary, void** pointer, const void* initial, const char* name,
                             size_t size, unsigned alignment) {
  constexpr unsigned leastAlignment = 64;
  *pointer = std::memcpy(operator new(size, std::align_val_t{std::max(alignment, leastAlignment)}), initial, size);
  Shim::get().add({Registration::Kind::ManagedVariable, binary, *pointer, name, size});
}

} // extern "C"
} // namespace drywave::hip
