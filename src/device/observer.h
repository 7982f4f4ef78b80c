// How a tool watches what a device runs. Each observer makes those of the next smaller thing, and outlives their use.
#pragma once

#include "engine/core/wave.h"
#include "lift/region.h"

namespace drywave::device {

struct Dispatch;
struct WaveSlot;

/// Serves one workgroup after another, on one thread at a time. It may be destroyed long after its launch.
class WorkgroupObserver {
public:
  virtual ~WorkgroupObserver() = default;

  virtual void start(uint64_t index) = 0;
  virtual engine::Observer& startWave(unsigned number) = 0;
  /// The workgroup's turn is over, and these waves have not ended. Throwing an `Error` ends the launch with it.
  virtual void pause(std::span<const std::unique_ptr<WaveSlot>> waves) = 0;
  virtual void finish() = 0;
};

class LaunchObserver {
public:
  virtual ~LaunchObserver() = default;

  /// Called from any thread.
  virtual std::unique_ptr<WorkgroupObserver> watchWorkgroups() = 0;
};

class KernelObserver {
public:
  virtual ~KernelObserver() = default;

  /// Adds probes to a region that has just been lifted; one region at a time. Each register file has twice its usual
  /// size, and the upper halves are the observer's.
  virtual ir::Region instrument(ir::Region lifted) = 0;
  /// Whether waves' observers are also to judge the accesses that stay within the rounding of an allocation or of LDS.
  virtual bool wantsExactBounds() const = 0;
  /// Called from any thread.
  virtual std::unique_ptr<LaunchObserver> watch(const Dispatch& dispatch) = 0;
};

/// Every member may be called from any thread.
class Observer {
public:
  virtual ~Observer() = default;

  /// Null for a kernel that is to run as usual.
  virtual std::unique_ptr<KernelObserver> watch(const object::CodeObject& code, const object::Kernel& kernel,
                                                const lift::Machine& machine) = 0;

  // What the program does to device memory, as far as its front tells.

  /// The program has been handed this memory, and may assume nothing about its contents.
  virtual void noteUninitialised(const void* start, uint64_t bytes) = 0;
  /// A copy from `source`, or a fill when that is null.
  virtual void noteWrite(const void* start, uint64_t bytes, const void* source) = 0;
};

} // namespace drywave::device
