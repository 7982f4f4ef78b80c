#pragma once

#include "hip/allocations.h"
#include "hip/code.h"
#include "hip/streams.h"

namespace drywave::hip {

/// The process's devices, and everything that the program has made on them.
class Runtime {
public:
  /// Made on first use, as the DRYWAVE_* variables say. It is never destroyed.
  static Runtime& get();

  /// The calling thread's current device.
  Gpu& gpu() { return gpus.current(); }

  /// Throws the failure of any device, if there has been one.
  void checkHealth() const { require(streams.failure() == Status::Success, streams.failure()); }
  /// Each waits, then checks for a failure.
  void wait(const Marker& marker) const;
  void synchronize(const Gpu& gpu);

  /// Hands the operation to the stream's capture, or else queues it and returns its place.
  Marker submit(Stream& stream, Operation operation);
  Marker submit(const Stream* handle, Operation operation) {
    return submit(*streams.find(handle), std::move(operation));
  }

  /// The kernel that a program names by its host address or by a handle.
  std::shared_ptr<Function> findFunction(Gpu& gpu, const void* entry);

  /// Frees all that the program has made on the device, reloads its variables there and forgets any failure.
  void reset(Gpu& gpu);

  /// The runtime's one `Part`, for state that only some calls need. It is made on first use, and never destroyed.
  template <typename Part>
  Part& part() {
    static Part& instance = *new Part(*this);
    return instance;
  }

  Gpus gpus;
  Streams streams{gpus};
  Allocations allocations{gpus};
  Handles<Event> events;
  Handles<LoadedModule> modules;
  Handles<Function> functions;

private:
  Runtime();
  void finish(int exitStatus);
};

} // namespace drywave::hip
