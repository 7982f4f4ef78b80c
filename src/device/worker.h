// One thread's share of a launch.
//
// Usually a worker runs one workgroup to its end before it starts the next. But a workgroup may wait for another that
// has not started, as in a grid-wide barrier, and from outside that looks just like a long computation. So whenever
// none of its workgroups has finished for a while, the worker doubles the number that it keeps going in turns. For a
// long computation this costs only memory, which is bounded, and balance, which is restored by handing workgroups to
// threads that have run dry.
//
// A workgroup may also wait for one whose thread has lost its core. If that happened at each link of a chain, a scan
// would advance by one workgroup for each time slice of the system. So a worker that does nothing but poll retires, and
// leaves all that it has to the others.
#pragma once

#include "device/execution.h"

#include <map>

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
  void adopt(Workgroups workgroups);
  Workgroups release(size_t count);
  void inherit(Execution::Share share);
  void startWorkgroups();
  void giveTurn();
  bool staysResident(const Workgroup& workgroup, Workgroup::Outcome outcome);
  bool hasStalled(TimePoint now);
  bool retire();
  void admitMore();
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
  std::vector<Execution::Batch> laterBatches_; ///< Inherited. The last is next.
  uint64_t batchSize_ = 1;
  /// Begun and paused. They take turns in the order of their numbers, in which they usually wait for one another.
  std::map<uint64_t, std::unique_ptr<Workgroup>> residents_;
  uint64_t nextTurn_ = 0;
  uint64_t capacity_ = 1;
  TimePoint lastAdvance_;
  size_t idleTurns_ = 0; ///< How many of the latest turns only polled.
  size_t turnsSinceMove_ = 0;
  bool advanced_ = false, polling_ = false, favoursOldest_ = false;
};

} // namespace drywave::device
