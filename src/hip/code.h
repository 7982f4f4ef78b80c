// A program's device code: what its static constructors register, and what it loads through the module API.
#pragma once

#include "device/device.h"
#include "hip/shim/core.h"
#include "object/container.h"

#include <map>

namespace drywave::hip {

struct Function {
  std::shared_ptr<device::Module> module;
  const object::Kernel* kernel = nullptr;
};

/// Loads the bundle's code for this device. Without any, the refusal names `owner` and the targets that it does hold.
std::shared_ptr<device::Module> loadModule(device::Device& device, const object::Bundle& bundle,
                                           const std::string& owner);

/// Finds kernels and variables by their host addresses. A binary is parsed when the first of them is asked for.
class Registry {
public:
  /// Registrations arrive before there is a device, and leave while the program exits.
  static Registry& get();

  void add(const Registration& registration);
  /// Whether the binary's code has been loaded, so that kernels may be running from it.
  bool isLoaded(const FatBinary* binary);
  void remove(const FatBinary* binary);
  /// Gives every variable but the managed ones its first value again.
  void unloadAll();

  std::shared_ptr<Function> kernel(device::Device& device, const void* host);
  device::Global variable(device::Device& device, const void* host);

  /// Makes managed variables reachable by kernels, those of now and of later.
  void shareManagedVariablesWith(device::Memory& memory);

private:
  struct Symbol {
    Registration registration;
    std::shared_ptr<Function> function;
  };
  struct Binary {
    std::vector<Registration> registrations;
    std::shared_ptr<device::Module> module;
  };

  /// Each of these needs the lock.
  Symbol* find(const void* host);
  const std::shared_ptr<device::Module>& moduleOf(device::Device& device, const FatBinary* handle);
  void share(const Registration& registration);

  ForkSafeMutex mutex_;
  /// An inline kernel is registered by every binary that holds a copy. The first serves until it is removed.
  std::multimap<const void*, Symbol> symbols_;
  std::map<const FatBinary*, Binary> binaries_;
  device::Memory* memory_ = nullptr;
};

} // namespace drywave::hip
