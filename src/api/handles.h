// What is behind the C API's handles.
#pragma once

#include "api/call.h"
#include "device/device.h"
#include "object/container.h"

#include <map>

namespace drywave::api {

/// One code object of an open file.
struct Unit {
  object::Entry entry;
  object::CodeObject code;
};

} // namespace drywave::api

struct drywave_kernel {
  std::shared_ptr<const drywave::api::Unit> unit;
  const drywave::object::Kernel* kernel = nullptr;
  std::string signature;
  std::vector<drywave::object::KernelArgument> parameters;
  std::once_flag disassembled;
  std::string disassembly;
};

struct drywave_device {
  explicit drywave_device(const drywave::device::Options& options);

  /// Loads the kernel's code object, unless that has been done.
  std::shared_ptr<drywave::device::Module> moduleOf(const drywave_kernel& kernel);

  drywave::device::Device device;
  std::mutex turn;    ///< Held by the launch that is running.
  std::string output; ///< Of that launch.
  std::shared_ptr<drywave::device::RuntimeServices> services;

private:
  std::mutex modulesMutex_;
  /// A module goes at the next load after its file has been closed.
  std::map<std::weak_ptr<const drywave::api::Unit>, std::shared_ptr<drywave::device::Module>, std::owner_less<>>
      modules_;
};
