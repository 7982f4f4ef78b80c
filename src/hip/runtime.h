#pragma once

#include "hip/code.h"
#include "hip/streams.h"
#include "hostcall/services.h"

namespace drywave::hip {

/// What the module API calls a module.
struct LoadedModule {
  std::shared_ptr<device::Module> module;
  ForkSafeMutex mutex;
  std::map<const object::Kernel*, Function*> functions; ///< The handles given out so far.
};

/// What a program may set for its device.
struct DeviceSettings {
  std::atomic<unsigned> flags = 0;
  std::atomic<size_t> stackBytes = device::Launch().stackBytes, printfBytes = 1 << 20, heapBytes = 8 << 20;
};

/// The process's one device, and everything that the program has made on it.
class Runtime {
public:
  /// Made on first use, as the DRYWAVE_* variables say. It is never destroyed.
  static Runtime& get();

  /// Throws the device's failure, if there has been one.
  void checkHealth() const { require(streams.failure() == Status::Success, streams.failure()); }
  /// Each waits, then checks the device's health.
  void wait(const Marker& marker) const;
  void synchronize();

  /// A launch of `function` that lacks its shape and arguments.
  device::Launch prepare(const Function& function);
  /// Refuses what hardware would refuse, and queues the rest.
  void launch(device::Launch launch, const Stream* stream);

  /// Frees all that the program has allocated, reloads its variables and forgets any failure.
  void reset();

  device::Device device;
  Streams streams;
  Handles<Event> events;
  Handles<LoadedModule> modules;
  Handles<Function> functions;
  DeviceSettings settings;

private:
  Runtime();
  std::shared_ptr<hostcall::Services> services();
  void finish(int exitStatus);

  ForkSafeMutex mutex_;
  std::shared_ptr<hostcall::Services> services_;
};

} // namespace drywave::hip
