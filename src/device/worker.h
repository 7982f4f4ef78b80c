// One thread's share of a launch.
//
// Usually a worker runs one workgroup to its end before it starts the next. But a workgroup may wait for another that
// has not started, as in a grid-wide barrier, and from outside that looks just like a long computation. So whenever
// none of its workgroups has finished for a while, the worker doubles the number that it keeps going in turns. For a
// long computation this costs only memory, which is bounded, and balance, which is restored by handing workgroups to
// threads that have run dry.
#pragma once

#include "device/execution.h"

#include <deque>

namespace drywave::device {

class Worker {
public:
  Worker(Memory& memory, Engine engine)
      : memory_(memory), runner_(memory, engine), kernarg_(memory, "the kernel's arguments", false) {}

  /// For the launches that this worker's thread begins.
  DeviceBuffer& kernarg() { return kernarg_; }

  /// Runs workgroups until none is left for it, and returns what it did.
  Statistics work(Execution& execution) noexcept;

private:
  void runAll();
  bool findWork();
  void startWorkgroups();
  void giveTurn();
  bool staysResident(const Workgroup& workgroup, Workgroup::Outcome outcome);
  void watchForStall(TimePoint now);
  void shareResidents();
  Halt position(Fault::Cause cause) const;
  Workgroup& spare();
  void tidyUp();

  Memory& memory_;
  WaveRunner runner_;
  DeviceBuffer kernarg_;
  Workgroups spares_;
  bool spareAssigned_ = false; ///< Whether the last of them is ready for this launch.

  // For one launch.
  Execution* execution_ = nullptr;
  Execution::Batch batch_;
  uint64_t batchSize_ = 1;
  std::deque<std::unique_ptr<Workgroup>> residents_; ///< Begun and paused, in the order of their turns.
  uint64_t capacity_ = 1;
  TimePoint lastAdvance_;
  bool advanced_ = false, polling_ = false;
};

} // namespace drywave::device
