// A program's device code: what its static constructors register, and what it loads through the module API.
#pragma once

#include "hip/allocations.h"
#include "hip/shim/core.h"
#include "object/container.h"

#include <map>

namespace drywave::hip {

struct Function {
  Gpu* gpu = nullptr;
  std::shared_ptr<device::Module> module;
  const object::Kernel* kernel = nullptr;
  const void* library = nullptr; ///< The handle of its module, if the program loaded that itself.
};

/// What the module API calls a module.
struct LoadedModule {
  Gpu* gpu = nullptr;
  std::shared_ptr<device::Module> module;
  ForkSafeMutex mutex;
  std::map<const object::Kernel*, Function*> functions; ///< The handles given out so far.
};

/// Loads the bundle's code for this device. Without any, the refusal names `owner` and the targets that it does hold.
std::shared_ptr<device::Module> loadModule(device::Device& device, const object::Bundle& bundle,
                                           const std::string& owner);

/// Device code reaches a managed variable through a pointer of the same name.
void pointAtManagedVariable(device::Module& module, std::string_view name, const void* storage);

/// Finds kernels and variables by their host addresses. A binary is parsed when the first of them is asked for.
class Registry {
public:
  /// Registrations arrive before there is a device, and leave while the program exits.
  static Registry& get();

  void add(const Registration& registration);
  /// Whether the binary's code has been loaded, so that kernels may be running from it.
  bool isLoaded(const FatBinary* binary);
  void remove(const FatBinary* binary);
  /// Gives every variable on the device but the managed ones its first value again.
  void unloadAll(const Gpu& gpu);

  /// Null when no kernel has that address.
  std::shared_ptr<Function> kernel(Gpu& gpu, const void* host);
  /// Its name in the device code, or null likewise.
  const char* nameOf(const void* host);
  device::Global variable(Gpu& gpu, const void* host);

  /// Makes managed variables reachable by kernels, those of now and of later. They count as `owner`'s.
  void shareManagedVariables(Allocations& allocations, Gpu& owner);

private:
  struct Symbol {
    Registration registration;
    std::map<int, std::shared_ptr<Function>> functions; ///< By device, as below.
  };
  struct Binary {
    std::vector<Registration> registrations;
    std::map<int, std::shared_ptr<device::Module>> modules;
  };

  /// Each of these needs the lock.
  Symbol* find(const void* host);
  const std::shared_ptr<device::Module>& moduleOf(Gpu& gpu, const FatBinary* handle);
  void share(const Registration& registration);

  ForkSafeMutex mutex_;
  /// An inline kernel is registered by every binary that holds a copy. The first serves until it is removed.
  std::multimap<const void*, Symbol> symbols_;
  std::map<const FatBinary*, Binary> binaries_;
  Allocations* allocations_ = nullptr;
  Gpu* owner_ = nullptr;
};

} // namespace drywave::hip
