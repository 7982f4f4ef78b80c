// The `sync` tool.
//
// A barrier counts the waves that arrive, at whichever instruction, and forgets those that have ended. So barriers
// alone cannot deadlock: some wave must be spinning. A workgroup is *stuck* when a turn leaves its waves in a state in
// which they have lately been. A launch is deadlocked when all its workgroups have been stuck for a while. The wait is
// for the host or another kernel, which might yet change what they read.
#pragma once

#include "check/dynamic/reporter.h"
#include "device/wave_runner.h"

#include <chrono>

namespace drywave::check {

/// Any thread may call any member.
class DeadlockWatch {
public:
  struct Waiter {
    Who who;
    uint32_t instruction = 0;
    bool atBarrier = false;
  };

  /// `launches` counts those that are running on the device.
  DeadlockWatch(const Reporter& reporter, const std::atomic<unsigned>& launches)
      : reporter_(reporter), launches_(launches) {}

  void noteStart() { ++started_, noteProgress(); }
  void noteFinish() { ++finished_, noteProgress(); }
  void noteProgress() {
    if (!progressed_.load(std::memory_order_relaxed))
      progressed_ = true;
  }
  /// Reports the deadlock and throws, if this completes one.
  void noteStuck(uint64_t workgroup, std::vector<Waiter> waiters);

private:
  bool mayBeWaitingForOutside() const;
  void report() const;

  const Reporter& reporter_;
  const std::atomic<unsigned>& launches_;
  std::atomic<uint64_t> started_ = 0, finished_ = 0;
  std::atomic<bool> progressed_ = true;

  std::mutex mutex_;
  std::chrono::steady_clock::time_point since_;
  std::map<uint64_t, std::vector<Waiter>> stuck_; ///< Since the last progress.
};

/// Tells the launch's watch how one workgroup is getting on.
class ProgressWatch {
public:
  explicit ProgressWatch(DeadlockWatch& launch) : launch_(launch) {}

  void start();
  void pause(uint64_t workgroup, std::span<const std::unique_ptr<device::WaveSlot>> waves, size_t registerBytes);
  void finish() { launch_.noteFinish(); }

private:
  DeadlockWatch& launch_;
  uint64_t turns_ = 0;
  std::vector<std::array<size_t, 16>> recentStates_; ///< Of each wave.
};

} // namespace drywave::check
