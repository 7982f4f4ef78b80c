#pragma once

#include "device/diagnosis.h"
#include "device/wave_runner.h"

namespace drywave::device {

/// The waves of one workgroup and their LDS. It belongs to no thread, so one may start it and another go on with it.
/// Once it has finished, it serves the next workgroup.
class Workgroup {
public:
  enum class Outcome : uint8_t {
    Finished,
    Paused,  ///< Its turn is over.
    Polling, ///< It seems to wait for something outside itself.
    Faulted,
  };

  explicit Workgroup(Memory& memory) : memory_(memory) {}

  /// Comes before the first `start` of each launch.
  void assign(const Dispatch& dispatch);

  Outcome start(WaveRunner& runner, uint64_t index, Dim3 id);
  Outcome resume(WaveRunner& runner);

  uint64_t index() const { return index_; }
  /// After Faulted: what went wrong.
  Halt fault() const;
  /// After Paused or Polling: where the wave stands that the others wait for.
  Halt position(Fault::Cause cause) const;

private:
  Outcome takeTurn(WaveRunner& runner);
  Outcome announce(Outcome outcome);
  WaveSlot& freeSlot();
  void prepareSlot();
  Halt haltOf(const WaveSlot& slot, Fault::Cause cause) const;

  Memory& memory_;
  const Dispatch* dispatch_ = nullptr;
  uint64_t index_ = 0;
  engine::Workgroup shared_;
  HostBuffer lds_;
  std::unique_ptr<WorkgroupObserver> observer_;
  /// First those of the waves that have not ended, then others that are ready for this launch, then the rest.
  std::vector<std::unique_ptr<WaveSlot>> slots_;
  unsigned live_ = 0, prepared_ = 0;
  const WaveSlot* culprit_ = nullptr;
};

} // namespace drywave::device
