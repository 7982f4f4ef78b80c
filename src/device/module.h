#pragma once

#include "object/code_object.h"
#include "support/fork.h"

#include <atomic>
#include <memory>
#include <optional>
#include <unordered_map>

namespace drywave::device {

class Device;
class KernelCode;

/// A variable of a loaded module.
struct Global {
  void* address = nullptr;
  uint64_t size = 0;
};

/// A code object on a device. It takes device memory from its first launch or the first look at a global.
/// Every member may be called from any thread.
class Module {
public:
  /// Code for a target that the device cannot run is invalid input. `device` must outlive the module.
  Module(Device& device, object::CodeObject code);
  ~Module();

  const Device& device() const { return device_; }
  const object::CodeObject& code() const { return code_; }
  std::optional<Global> findGlobal(std::string_view name);

  /// Loads and relocates the image, unless that has been done.
  uint64_t imageAddress();

  /// For the scheduler: what has been lifted and compiled of one of the module's kernels.
  KernelCode& codeOf(const object::Kernel& kernel);

private:
  Device& device_;
  object::CodeObject code_;
  ForkSafeMutex mutex_;
  std::atomic<uint8_t*> image_ = nullptr;
  std::string hash_; ///< Of the code object, from the first launch on.
  std::unordered_map<const object::Kernel*, std::unique_ptr<KernelCode>> kernels_;
};

} // namespace drywave::device
