// Takes one wave as far as it goes: through whichever engine has its region, and from region to region.
#pragma once

#include "device/dispatch.h"

namespace drywave::device {

using engine::Status;

class Execution;

/// The operations that a wave may run before others get a turn.
inline constexpr int32_t slice = 50'000;

/// A wave with the storage that it needs. Many waves use one slot, one after the other.
struct WaveSlot {
  explicit WaveSlot(Memory& memory) : scratch(memory, "a wave's scratch memory", true) {}

  void enter(TieredRegion& next) {
    region = &next;
    wave.frame = frame.reserve(next.plan().frameBytes);
    wave.resume = 0;
    fingerprint = 0;
  }

  engine::Wave wave;
  TieredRegion* region = nullptr;
  Status status = Status::Ended;
  int32_t budget = slice;
  size_t fingerprint = 0; ///< Of its state when it was last preempted.
  HostBuffer frame, registers;
  DeviceBuffer scratch;
};

/// Each host thread has its own.
class WaveRunner final : public engine::Host {
public:
  WaveRunner(Memory& memory, Engine engine) : memory_(memory), engine_(engine) {}

  void join(Execution& execution, const Dispatch& dispatch);
  /// Forgets the windows if memory has been freed. Call it now and then.
  void refreshWindows();
  /// Under the JIT engine, waits until the region has code.
  void prepare(TieredRegion& region);

  /// Gives Exited only for a jump to where there is no code, and Slept also for a wave that spins without sleeping.
  Status run(WaveSlot& slot) {
    engine::Wave& wave = slot.wave;
    wave.host = this;
    wave.windows = &windows_;
    const int32_t budget = wave.budget = slot.budget;
    slot.status = runRegion(slot);
    if (slot.status == Status::Exited) [[unlikely]]
      slot.status = followJumps(slot);
    if (slot.status == Status::Preempted) [[unlikely]]
      noticeSpinning(slot);
    spent_ += budget - wave.budget + runCost;
    return slot.status;
  }

  /// For a new wave: a slice, or less once waves of this launch have been seen to spin.
  int32_t firstBudget() const { return firstBudget_; }
  /// A clock that counts operations, roughly, and costs nothing to read.
  uint64_t spent() const { return spent_; }

  engine::Window findWindow(uint64_t address, bool write) override;
  void receive(uint32_t message, uint32_t payload) override;

  Statistics statistics;

private:
  static constexpr int32_t runCost = 20;

  Status runRegion(WaveSlot& slot) {
    if (const engine::jit::Entry entry = slot.region->entry()) [[likely]] {
      ++statistics.compiledRuns;
      return entry(&slot.wave, slot.region->plan().calls.data());
    }
    return interpret(*slot.region, slot.wave);
  }
  Status interpret(TieredRegion& region, engine::Wave& wave);
  Status followJumps(WaveSlot& slot);
  void noticeSpinning(WaveSlot& slot);
  TieredRegion* regionAt(uint64_t address, uint64_t state);

  /// These two spare the threads the locks of KernelCode and Memory.
  struct KnownJump {
    uint64_t kernel = 0, address = 0, state = 0;
    TieredRegion* region = nullptr;
  };
  struct RecentWindows {
    std::array<engine::Window, 16> windows;
    unsigned next = 0;
  };

  Memory& memory_;
  Engine engine_;
  Execution* execution_ = nullptr;
  const Dispatch* dispatch_ = nullptr;
  int32_t firstBudget_ = slice;
  uint64_t spent_ = 0;
  uint64_t unreported_ = 0; ///< Interpreted operations that no region has been told of.

  uint64_t generation_ = 0; ///< Of the memory, when these windows were found.
  bool exactBounds_ = false;
  engine::WindowCache windows_;
  RecentWindows recentReads_, recentWrites_;
  std::array<KnownJump, 512> jumps_;
};

} // namespace drywave::device
