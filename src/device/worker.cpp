#include "device/worker.h"

#include <sched.h>

#include <algorithm>

namespace drywave::device {
namespace {

using namespace std::chrono_literals;

/// Batches are sized to take about this long, which hides the cost of claiming them and of reading the clock.
constexpr auto batchTime = 50us;
constexpr uint64_t largestBatch = 4096;
/// A batch that turns out to be slow is broken off after this many operations, so that a timeout is noticed.
constexpr uint64_t longestStretch = 8 * WaveRunner::slice;

/// How long a worker waits for a workgroup to finish before it starts more, and how much memory they may hold in all.
struct Admission {
  Clock::duration patience;
  uint64_t bytes;
};
constexpr Admission whenBusy{30ms, 96 << 20}, whenPolling{200us, 1 << 30};

constexpr size_t sparesKept = 2;

} // namespace

Statistics Worker::work(Execution& execution) noexcept {
  execution_ = &execution;
  try {
    runAll();
  } catch (const Execution::Interrupted&) {
    execution.report(position(Fault::Cause::Interrupt));
  } catch (...) {
    execution.abort(std::current_exception());
  }
  tidyUp();
  return std::exchange(runner_.statistics, {});
}

void Worker::runAll() {
  const Dispatch& dispatch = execution_->dispatch();
  runner_.join(*execution_, dispatch);
  for (const Dispatch::Shape& shape : dispatch.shapes)
    if (shape.entry != nullptr)
      runner_.prepare(*shape.entry);

  batchSize_ = 1;
  capacity_ = dispatch.launch.cooperative ? dispatch.grid.volume() : 1;
  polling_ = false;
  TimePoint now = lastAdvance_ = Clock::now();
  while (findWork()) {
    if (const std::optional<Fault::Cause> cause = execution_->reasonToStop(now))
      return execution_->report(position(*cause));
    runner_.refreshWindows();
    startWorkgroups();
    giveTurn();

    const TimePoint before = std::exchange(now, Clock::now());
    const bool quick = residents_.empty() && !polling_ && now - before < batchTime;
    batchSize_ = std::clamp<uint64_t>(quick ? batchSize_ * 2 : batchSize_ * 3 / 4, 1, largestBatch);
    execution_->review(now);
    watchForStall(now);
    if (residents_.size() > 1 && execution_->hasIdleThread(now))
      shareResidents();
  }
}

bool Worker::findWork() {
  batch_.end = std::min(batch_.end, execution_->limit());
  if (batch_.empty() && residents_.size() < capacity_)
    batch_ = execution_->claim(batchSize_);
  if (batch_.empty() && residents_.empty()) {
    std::ranges::move(execution_->takeDonated(), std::back_inserter(residents_));
    return !residents_.empty();
  }
  return true;
}

void Worker::startWorkgroups() {
  if (batch_.empty())
    return;
  const Dispatch& dispatch = execution_->dispatch();
  const uint64_t endOfStretch = runner_.spent() + longestStretch;
  uint64_t room = capacity_ - std::min<uint64_t>(capacity_, residents_.size());
  for (Dim3 id = dispatch.idOf(batch_.next); !batch_.empty() && room != 0 && runner_.spent() < endOfStretch;
       dispatch.advance(id)) {
    Workgroup& workgroup = spare();
    if (staysResident(workgroup, workgroup.start(runner_, batch_.next++, id))) {
      residents_.push_back(std::move(spares_.back()));
      spares_.pop_back();
      spareAssigned_ = false;
      --room;
    }
  }
}

void Worker::giveTurn() {
  if (residents_.empty())
    return;
  Workgroup& workgroup = *residents_.front();
  if (workgroup.index() < execution_->limit() && staysResident(workgroup, workgroup.resume(runner_))) {
    residents_.push_back(std::move(residents_.front()));
  } else {
    spares_.push_back(std::move(residents_.front()));
    spareAssigned_ = true;
  }
  residents_.pop_front();
}

inline bool Worker::staysResident(const Workgroup& workgroup, Workgroup::Outcome outcome) {
  using enum Workgroup::Outcome;
  if (outcome == Finished) [[likely]] {
    advanced_ = true;
    return false;
  }
  if (outcome == Faulted) {
    execution_->report(workgroup.fault());
    batch_.end = std::min(batch_.end, workgroup.index());
    return false;
  }
  polling_ |= outcome == Polling;
  return true;
}

void Worker::watchForStall(TimePoint now) {
  const Admission& admission = polling_ ? whenPolling : whenBusy;
  if (std::exchange(advanced_, false))
    lastAdvance_ = now;
  if (now - lastAdvance_ < admission.patience)
    return;
  lastAdvance_ = now;

  const uint64_t most = admission.bytes / execution_->threads() / execution_->dispatch().bytesPerWorkgroup();
  if (residents_.size() >= capacity_ && capacity_ < std::max<uint64_t>(most, 2))
    capacity_ = std::min(capacity_ * 2, std::max<uint64_t>(most, 2));
  // Whoever they wait for may be waiting for this core.
  if (polling_ && execution_->threads() > 1)
    sched_yield();
}

void Worker::shareResidents() {
  Workgroups half(residents_.size() / 2);
  for (std::unique_ptr<Workgroup>& workgroup : half) {
    workgroup = std::move(residents_.back());
    residents_.pop_back();
  }
  execution_->donate(std::move(half));
}

Halt Worker::position(Fault::Cause cause) const {
  if (residents_.empty()) {
    const Dispatch& dispatch = execution_->dispatch();
    return {cause, std::min(batch_.next, dispatch.grid.volume() - 1), 0, dispatch.launch.kernel->descriptor.entry};
  }
  return (*std::ranges::min_element(residents_, {}, &Workgroup::index))->position(cause);
}

inline Workgroup& Worker::spare() {
  if (!spareAssigned_) [[unlikely]] {
    if (spares_.empty())
      spares_.push_back(std::make_unique<Workgroup>(memory_));
    spares_.back()->assign(execution_->dispatch());
    spareAssigned_ = true;
  }
  return *spares_.back();
}

void Worker::tidyUp() {
  batch_ = {};
  residents_.clear();
  spares_.resize(std::min(spares_.size(), sparesKept));
  spareAssigned_ = false;
}

} // namespace drywave::device
