#pragma once

#include "device/progress.h"
#include "device/workgroup.h"

#include <condition_variable>

namespace drywave::device {

using Workgroups = std::vector<std::unique_ptr<Workgroup>>;

/// What the threads of one launch share: which workgroups are taken, whether to stop, and who is still at work.
class Execution : public std::enable_shared_from_this<Execution> {
public:
  /// What a thread does that has been asked to help.
  using Helper = std::function<void(Execution&)>;

  /// Workgroups by their numbers.
  struct Batch {
    uint64_t next = 0, end = 0;

    bool empty() const { return next >= end; }
  };

  /// All that a thread had taken on.
  struct Share {
    Workgroups begun;
    std::vector<Batch> waiting;
  };

  /// Thrown by a thread that was interrupted while it had no wave running.
  struct Interrupted {};

  /// While it lives, the time does not count towards the timeout.
  class Pause {
  public:
    explicit Pause(Execution& execution);
    ~Pause();

  private:
    Execution& execution_;
  };

  Execution(const Options& options, Helper helper);

  /// Starts the clock. The calling thread counts as being at work.
  void begin(const Dispatch& dispatch);
  const Dispatch& dispatch() const { return *dispatch_; }
  unsigned threads() const { return options_.threads; }

  // Sharing the work.

  /// Up to `count` of the first workgroups that nobody has.
  Batch claim(uint64_t count);
  /// Calls for more threads if there is enough left to be worth waking them, and shows progress.
  void review(TimePoint now);
  /// Whether a thread is free to take over workgroups that have begun.
  bool hasIdleThread(TimePoint now) const;
  void donate(Workgroups workgroups);
  Workgroups takeDonated();

  /// For a thread that does nothing but wait for the others: leaves its share to them. False if there are none.
  bool retire(const std::function<Share()>& takeShare);
  /// The share of a thread that has retired, if there is one. Cheap when there is not.
  std::optional<Share> inherit();

  /// The calling thread has done all that it could find.
  void leave(const Statistics& statistics);
  /// For the thread that began: waits for the others. False, with that thread at work again, if they left some over.
  bool finish();

  // Stopping early.

  /// Workgroups from this number on are not to be run any further.
  uint64_t limit() const { return limit_.load(std::memory_order_relaxed); }
  bool interrupted() const;
  std::optional<Fault::Cause> reasonToStop(TimePoint now) const;
  void report(const Halt& halt);
  void abort(std::exception_ptr failure);
  void cancel() { cancelled_ = true; }

  // After `finish`.

  const Statistics& statistics() const { return statistics_; }
  const std::optional<Halt>& halt() const { return halt_; }
  const std::exception_ptr& failure() const { return failure_; }

  /// Each increment interrupts the launches that are running.
  static inline std::atomic<unsigned> interruptions = 0;

private:
  void recruit(uint64_t wanted);
  void help();
  bool wantsThreads(TimePoint now) const { return called_ < threads() && !hasLegacy_ && now >= quietUntil_.load(); }

  const Options& options_;
  Helper helper_;
  const unsigned interruptionsAtStart_ = interruptions;
  const Dispatch* dispatch_ = nullptr;
  uint64_t total_ = 0;
  TimePoint start_;
  Progress progress_;

  std::atomic<uint64_t> limit_ = 0;
  std::atomic<TimePoint> deadline_ = TimePoint::max();
  std::atomic<bool> cancelled_ = false;
  std::atomic<unsigned> called_ = 1; ///< Threads at work or on their way.
  std::atomic<bool> hasLegacy_ = false;
  std::atomic<TimePoint> quietUntil_{}; ///< Until then, threads only get in each other's way.
  alignas(64) std::atomic<uint64_t> claimed_ = 0;

  alignas(64) std::mutex mutex_;
  std::condition_variable left_;
  unsigned working_ = 1, mostWorking_ = 1;
  bool finished_ = false;
  unsigned pauses_ = 0;
  TimePoint pauseStart_, deadlineBeforePause_;
  Workgroups donated_;
  Share legacy_;
  TimePoint retiredAt_;
  Statistics statistics_;
  std::optional<Halt> halt_;
  std::exception_ptr failure_;
};

} // namespace drywave::device
