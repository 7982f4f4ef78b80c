#include "hip/code.h"

#include "hip/reporting.h"

#include <dlfcn.h>
#include <link.h>

#include <cerrno>
#include <cstring>

namespace drywave::hip {
namespace {

using Kind = Registration::Kind;

/// Not by dladdr: that needs the lock which the dynamic linker holds while a library registers its code.
std::string fileHolding(const void* address) {
  dl_find_object found;
  const bool isLibrary = _dl_find_object(const_cast<void*>(address), &found) == 0 && *found.dlfo_link_map->l_name != 0;
  return isLibrary ? found.dlfo_link_map->l_name : program_invocation_short_name;
}

} // namespace

void pointAtManagedVariable(device::Module& module, std::string_view name, const void* storage) {
  if (const auto pointer = module.findGlobal(name); pointer && pointer->size == sizeof storage)
    device::Memory::copy(pointer->address, &storage, sizeof storage);
}

std::shared_ptr<device::Module> loadModule(device::Device& device, const object::Bundle& bundle,
                                           const std::string& owner) {
  const object::Entry* entry = bundle.select(device.target());
  if (entry == nullptr)
    throw Refusal{Status::NoBinaryForGpu, fmt::format("{} has no code for {}; it holds {} (choose with --arch)", owner,
                                                      device.target().str(), bundle.targetNames())};
  return std::make_shared<device::Module>(device, entry->open());
}

Registry& Registry::get() {
  static Registry& registry = *new Registry;
  return registry;
}

void Registry::add(const Registration& registration) {
  const std::lock_guard lock(mutex_);
  symbols_.emplace(registration.host, Symbol{registration});
  binaries_[registration.binary].registrations.push_back(registration);
  share(registration);
}

bool Registry::isLoaded(const FatBinary* binary) {
  const std::lock_guard lock(mutex_);
  const auto found = binaries_.find(binary);
  return found != binaries_.end() && !found->second.modules.empty();
}

void Registry::remove(const FatBinary* binary) {
  const std::lock_guard lock(mutex_);
  for (const Registration& registration : binaries_[binary].registrations) {
    for (auto [symbol, end] = symbols_.equal_range(registration.host); symbol != end;)
      symbol = symbol->second.registration.binary == binary ? symbols_.erase(symbol) : std::next(symbol);
    if (registration.kind == Kind::ManagedVariable && allocations_ != nullptr)
      allocations_->free(registration.host);
  }
  binaries_.erase(binary);
}

void Registry::unloadAll(const Gpu& gpu) {
  const std::lock_guard lock(mutex_);
  for (auto& [host, symbol] : symbols_)
    symbol.functions.erase(gpu.ordinal);
  for (auto& [handle, binary] : binaries_)
    binary.modules.erase(gpu.ordinal);
}

Registry::Symbol* Registry::find(const void* host) {
  const auto found = symbols_.lower_bound(host);
  return found != symbols_.end() && found->first == host ? &found->second : nullptr;
}

const std::shared_ptr<device::Module>& Registry::moduleOf(Gpu& gpu, const FatBinary* handle) {
  Binary& binary = binaries_.at(handle);
  if (const auto loaded = binary.modules.find(gpu.ordinal); loaded != binary.modules.end())
    return loaded->second;
  if (handle->magic != FatBinary::hipMagic)
    throw Refusal{Status::InvalidImage, fileHolding(handle) + " registers device code of an unknown kind"};

  std::shared_ptr<device::Module> module;
  try {
    module = loadModule(gpu.device, object::readBundleInMemory(handle->bundle), fileHolding(handle));
  } catch (const Refusal& refusal) {
    // <<<>>> returns nothing, so a program that has not run one kernel can think that all is well.
    reportNoCode(refusal.explanation);
    throw;
  }
  for (const Registration& registration : binary.registrations)
    if (registration.kind == Kind::ManagedVariable)
      pointAtManagedVariable(*module, registration.name, registration.host);
  return binary.modules[gpu.ordinal] = std::move(module);
}

std::shared_ptr<Function> Registry::kernel(Gpu& gpu, const void* host) {
  const std::lock_guard lock(mutex_);
  Symbol* symbol = find(host);
  if (symbol == nullptr || symbol->registration.kind != Kind::Kernel)
    return nullptr;
  std::shared_ptr<Function>& function = symbol->functions[gpu.ordinal];
  if (function)
    return function;

  const auto& module = moduleOf(gpu, symbol->registration.binary);
  const object::Kernel* kernel = module->code().findKernel(symbol->registration.name);
  if (kernel == nullptr)
    throw Refusal{Status::InvalidDeviceFunction, fmt::format("the code for {} lacks the kernel {}", gpu.target().name,
                                                             object::demangle(symbol->registration.name))};
  return function = std::make_shared<Function>(&gpu, module, kernel);
}

const char* Registry::nameOf(const void* host) {
  const std::lock_guard lock(mutex_);
  const Symbol* symbol = find(host);
  return symbol != nullptr ? symbol->registration.name : nullptr;
}

device::Global Registry::variable(Gpu& gpu, const void* host) {
  const std::lock_guard lock(mutex_);
  const Symbol* symbol = find(host);
  require(symbol != nullptr && symbol->registration.kind != Kind::Kernel, Status::InvalidSymbol);
  const Registration& variable = symbol->registration;
  if (variable.kind == Kind::ManagedVariable)
    return {variable.host, variable.size};
  const std::optional<device::Global> global = moduleOf(gpu, variable.binary)->findGlobal(variable.name);
  require(global.has_value(), Status::InvalidSymbol);
  return *global;
}

void Registry::share(const Registration& registration) {
  if (registration.kind == Kind::ManagedVariable && allocations_ != nullptr)
    allocations_->adopt(*owner_, registration.host, registration.size,
                        {.kind = device::MemoryKind::Managed, .name = object::demangle(registration.name)});
}

void Registry::shareManagedVariables(Allocations& allocations, Gpu& owner) {
  const std::lock_guard lock(mutex_);
  allocations_ = &allocations;
  owner_ = &owner;
  for (const auto& [host, symbol] : symbols_)
    share(symbol.registration);
}

} // namespace drywave::hip
