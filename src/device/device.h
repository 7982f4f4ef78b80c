// An emulated GPU: its memory, and the host threads that run its workgroups.
#pragma once

#include "device/launch.h"
#include "device/memory.h"
#include "device/options.h"

namespace drywave::device {

class CudaRunner;
class Observer;

/// Every member may be called from any thread. A device starts no thread and no process until a launch needs one.
class Device {
public:
  explicit Device(Options options);
  /// No launch may be running. In a process that may exit at any time, call `cancelLaunches` and never destroy it.
  ~Device();

  /// With the target as the device reports it, and the real number of threads and bytes.
  const Options& options() const { return options_; }
  const target::TargetId& target() const { return options_.target; }
  Memory& memory() { return memory_; }
  const Memory& memory() const { return memory_; }

  /// Lets a tool watch every kernel. Call it before the first launch. `observer` must outlast the last.
  void attach(Observer& observer, std::optional<uint64_t> scheduleSeed = {});
  Observer* observer() const { return observer_; }

  /// Throws InvalidLaunch. It is cheap, so call it before queueing a launch.
  void validate(const Launch& launch) const;

  /// Runs the kernel to its end, on this thread and, if it takes long enough, on the device's. Launches from different
  /// threads run side by side. Throws InvalidLaunch, KernelFault, or an Error when there is no generated code.
  Statistics run(const Launch& launch);

  /// The sum over all launches that have ended, well or not.
  Statistics statistics() const;

  /// Makes the launches that are running now throw a fault of cause Interrupt, and waits until they have.
  void cancelLaunches();

private:
  class Launches;

  Options options_;
  Memory memory_;
  Observer* observer_ = nullptr;
  std::unique_ptr<Launches> launches_;
  std::unique_ptr<CudaRunner> cuda_;
};

/// Makes every running launch of this process throw a fault of cause Interrupt. Returns false, and does nothing, when
/// none is running. It is safe in a signal handler.
bool interruptLaunches();

} // namespace drywave::device
