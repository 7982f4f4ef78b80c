#include "device/execution.h"

#include "support/background.h"

#include <algorithm>

namespace drywave::device {
namespace {

using namespace std::chrono_literals;

/// Waking a thread costs tens of microseconds, so less work than this is done alone.
constexpr Seconds worthSharing = 150us;
/// Until this much time has passed, it says more about cold caches than about the kernel.
constexpr Seconds warmUp = 30us;
/// How long earlier workgroups may go on after a fault. One of them may fault too, or wait for the dead one for ever.
constexpr auto graceAfterFault = 1s;

bool isStoppedFromOutside(const Halt& halt) {
  return halt.cause == Fault::Cause::Timeout || halt.cause == Fault::Cause::Interrupt;
}

/// The lowest is reported, so that the report does not depend on which thread was quicker.
auto rankOf(const Halt& halt) { return std::pair(isStoppedFromOutside(halt), halt.workgroup); }

} // namespace

Execution::Pause::Pause(Execution& execution) : execution_(execution) {
  const std::lock_guard lock(execution.mutex_);
  if (execution.pauses_++ != 0)
    return;
  execution.pauseStart_ = Clock::now();
  execution.deadlineBeforePause_ = execution.deadline_.exchange(TimePoint::max());
}

Execution::Pause::~Pause() {
  const std::lock_guard lock(execution_.mutex_);
  if (--execution_.pauses_ == 0 && execution_.deadlineBeforePause_ != TimePoint::max())
    execution_.deadline_ = std::min(execution_.deadline_.load(),
                                    execution_.deadlineBeforePause_ + (Clock::now() - execution_.pauseStart_));
}

Execution::Execution(const Options& options, Helper helper) : options_(options), helper_(std::move(helper)) {}

void Execution::begin(const Dispatch& dispatch) {
  dispatch_ = &dispatch;
  limit_ = total_ = dispatch.workgroupCount();
  start_ = Clock::now();
  if (options_.timeoutSeconds > 0)
    deadline_ = start_ + std::chrono::duration_cast<Clock::duration>(Seconds(options_.timeoutSeconds));
  const double waves = static_cast<double>(total_) * dispatch.shapeAt({0, 0, 0}).waves;
  if (Seconds(waves * dispatch.code.secondsPerWave) > worthSharing)
    recruit(total_ - 1);
}

Execution::Batch Execution::claim(uint64_t count) {
  const uint64_t left = limit() - std::min(limit(), claimed_.load(std::memory_order_relaxed));
  if (left == 0)
    return {};
  // Batches shrink towards the end, so that the threads finish together.
  if (called_.load(std::memory_order_relaxed) > 1)
    count = std::min(count, left / (4 * uint64_t{threads()}) + 1);
  const uint64_t first = claimed_.fetch_add(count, std::memory_order_relaxed);
  return {first, std::min(first + count, total_)};
}

void Execution::review(TimePoint now) {
  const Seconds elapsed = now - start_;
  if (elapsed < warmUp)
    return;
  const uint64_t claimed = std::min(claimed_.load(std::memory_order_relaxed), total_);
  if (wantsThreads(now) && claimed < limit() && elapsed * (total_ - claimed) > worthSharing * claimed)
    recruit(total_ - claimed);
  if (options_.showProgress)
    progress_.show(dispatch_->launch.kernel->name, claimed, total_, elapsed);
}

bool Execution::hasIdleThread(TimePoint now) const {
  return wantsThreads(now) && claimed_.load(std::memory_order_relaxed) >= total_ && now - start_ > 4 * worthSharing;
}

void Execution::donate(Workgroups workgroups) {
  {
    const std::lock_guard lock(mutex_);
    std::ranges::move(workgroups, std::back_inserter(donated_));
  }
  recruit(1);
}

Workgroups Execution::takeDonated() {
  const std::lock_guard lock(mutex_);
  return std::exchange(donated_, {});
}

bool Execution::retire(const std::function<Share()>& takeShare) {
  const std::lock_guard lock(mutex_);
  if (working_ == 1 || hasLegacy_)
    return false;
  legacy_ = takeShare();
  retiredAt_ = Clock::now();
  return hasLegacy_ = true;
}

std::optional<Execution::Share> Execution::inherit() {
  if (!hasLegacy_.load(std::memory_order_relaxed))
    return std::nullopt;
  const std::lock_guard lock(mutex_);
  if (!hasLegacy_)
    return std::nullopt;
  // The longer this thread took to notice, the scarcer cores are, and the more the next attempt would cost.
  const TimePoint now = Clock::now();
  quietUntil_ = std::max(quietUntil_.load(), now + std::clamp<Clock::duration>(8 * (now - retiredAt_), 1ms, 1s));
  hasLegacy_ = false;
  return std::exchange(legacy_, {});
}

void Execution::recruit(uint64_t wanted) {
  for (; wanted != 0; --wanted) {
    unsigned called = called_;
    do {
      if (called >= threads())
        return;
    } while (!called_.compare_exchange_weak(called, called + 1));
    try {
      runInBackground([self = shared_from_this()] { self->help(); });
    } catch (const std::system_error&) {
      called_ += threads(); // The system has no more threads, so stop asking.
    }
  }
}

void Execution::help() {
  {
    // The launch does not wait for a thread that is slow to wake.
    const std::lock_guard lock(mutex_);
    if (finished_ || (donated_.empty() && Clock::now() < quietUntil_.load())) {
      --called_;
      return;
    }
    mostWorking_ = std::max(mostWorking_, ++working_);
  }
  helper_(*this);
}

void Execution::leave(const Statistics& statistics) {
  const std::lock_guard lock(mutex_);
  statistics_ += statistics;
  --working_;
  --called_;
  left_.notify_one();
}

bool Execution::finish() {
  std::unique_lock lock(mutex_);
  left_.wait(lock, [&] { return working_ == 0 || !donated_.empty(); });
  if (!donated_.empty() || hasLegacy_) {
    ++working_;
    ++called_;
    return false;
  }
  finished_ = true;
  progress_.clear();
  statistics_.launches = 1;
  statistics_.seconds = Seconds(Clock::now() - start_).count();
  if (statistics_.waves != 0)
    dispatch_->code.secondsPerWave = statistics_.seconds * mostWorking_ / static_cast<double>(statistics_.waves);
  return true;
}

bool Execution::interrupted() const { return cancelled_ || interruptions != interruptionsAtStart_; }

std::optional<Fault::Cause> Execution::reasonToStop(TimePoint now) const {
  if (interrupted())
    return Fault::Cause::Interrupt;
  return now > deadline_.load() ? std::optional(Fault::Cause::Timeout) : std::nullopt;
}

void Execution::report(const Halt& halt) {
  const std::lock_guard lock(mutex_);
  if (!halt_ || rankOf(halt) < rankOf(*halt_))
    halt_ = halt;
  if (isStoppedFromOutside(halt))
    return;
  limit_ = std::min(limit(), halt.workgroup);
  deadline_ = std::min(deadline_.load(), Clock::now() + graceAfterFault);
}

void Execution::abort(std::exception_ptr failure) {
  const std::lock_guard lock(mutex_);
  if (!failure_)
    failure_ = std::move(failure);
  limit_ = 0;
}

} // namespace drywave::device
