#include "device/worker.h"

#include <algorithm>
#include <thread>

namespace drywave::device {
namespace {

using namespace std::chrono_literals;

/// Batches are sized to take about this long, which hides the cost of claiming them and of reading the clock.
constexpr auto batchTime = 50us;
constexpr uint64_t largestBatch = 4096;
/// A batch that turns out to be slow is broken off after this many operations, so that a timeout is noticed.
constexpr uint64_t longestStretch = 8 * slice;

/// How long a worker waits for a workgroup to finish before it starts more, and how much memory they may hold in all.
struct Admission {
  Clock::duration patience;
  uint64_t bytes;
};
constexpr Admission whenBusy{30ms, 96 << 20}, whenPolling{300us, 1 << 30};

/// A turn that ends in polling after fewer operations than this has done nothing else.
constexpr uint64_t idleTurn = slice / 10;

/// A lone wave that sleeps again and again waits for the host or the clock, and need not hold a core meanwhile.
constexpr uint64_t turnsBetweenNaps = 32;
constexpr auto nap = 100us;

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

  const bool isOneWave = dispatch.grid.volume() == 1 && dispatch.shapeAt({0, 0, 0}).waves == 1;
  batchSize_ = 1;
  capacity_ = dispatch.launch.cooperative ? dispatch.grid.volume() : 1;
  polling_ = false;
  idleTurns_ = 0;
  TimePoint now = lastAdvance_ = Clock::now();
  while (findWork()) {
    if (const std::optional<Fault::Cause> cause = execution_->reasonToStop(now))
      return execution_->report(position(*cause));
    runner_.refreshWindows();
    startWorkgroups();
    giveTurn();
    if (isOneWave && idleTurns_ % turnsBetweenNaps == turnsBetweenNaps - 1)
      std::this_thread::sleep_for(nap);

    const TimePoint before = std::exchange(now, Clock::now());
    const bool quick = residents_.empty() && !polling_ && now - before < batchTime;
    batchSize_ = std::clamp<uint64_t>(quick ? batchSize_ * 2 : batchSize_ * 3 / 4, 1, largestBatch);
    execution_->review(now);
    if (hasStalled(now)) {
      if (retire())
        return;
      admitMore();
    }
    // Moving workgroups costs about as much as a round of short turns, so one lies between any two moves.
    if (residents_.size() > 1 && turnsSinceMove_ >= residents_.size() && execution_->hasIdleThread(now))
      execution_->donate(release(residents_.size() / 2));
  }
}

bool Worker::findWork() {
  if (std::optional<Execution::Share> share = execution_->inherit())
    inherit(std::move(*share));
  for (; batch_.empty() && !laterBatches_.empty(); laterBatches_.pop_back())
    batch_ = laterBatches_.back();
  batch_.end = std::min(batch_.end, execution_->limit());
  if (batch_.empty() && residents_.size() < capacity_)
    batch_ = execution_->claim(batchSize_);
  if (batch_.empty() && residents_.empty()) {
    adopt(execution_->takeDonated());
    return !residents_.empty();
  }
  return true;
}

void Worker::adopt(Workgroups workgroups) {
  turnsSinceMove_ = 0;
  for (std::unique_ptr<Workgroup>& workgroup : workgroups)
    residents_[workgroup->index()].swap(workgroup);
}

Workgroups Worker::release(size_t count) {
  turnsSinceMove_ = 0;
  Workgroups last(count);
  for (std::unique_ptr<Workgroup>& workgroup : last)
    workgroup = std::move(residents_.extract(std::prev(residents_.end())).mapped());
  return last;
}

void Worker::inherit(Execution::Share share) {
  adopt(std::move(share.begun));
  std::ranges::copy(share.waiting, std::back_inserter(laterBatches_));
  laterBatches_.push_back(std::exchange(batch_, {}));
  std::ranges::sort(laterBatches_, std::greater(), &Execution::Batch::next);
  capacity_ = std::max<uint64_t>(capacity_, residents_.size() + 1);
  idleTurns_ = 0;
}

void Worker::startWorkgroups() {
  if (batch_.empty())
    return;
  const Dispatch& dispatch = execution_->dispatch();
  const uint64_t endOfStretch = runner_.spent() + longestStretch;
  uint64_t room = capacity_ - std::min<uint64_t>(capacity_, residents_.size());
  if (room == 0 && batch_.next < residents_.begin()->first)
    room = 1; // It is inherited, and all the residents may be waiting for it.
  for (Dim3 id = dispatch.idOf(batch_.next); !batch_.empty() && room != 0 && runner_.spent() < endOfStretch;
       dispatch.advance(id, batch_.next)) {
    Workgroup& workgroup = spare();
    if (staysResident(workgroup, workgroup.start(runner_, batch_.next++, id))) {
      residents_.emplace(workgroup.index(), std::move(spares_.back()));
      spares_.pop_back();
      spareAssigned_ = false;
      --room;
    }
  }
}

void Worker::giveTurn() {
  if (residents_.empty())
    return;
  // The others most likely wait for the oldest, and a round of thousands that poll takes long.
  favoursOldest_ = polling_ && !favoursOldest_;
  const auto next = residents_.lower_bound(favoursOldest_ ? 0 : nextTurn_);
  const auto resident = next != residents_.end() ? next : residents_.begin();
  Workgroup& workgroup = *resident->second;
  if (!favoursOldest_)
    nextTurn_ = workgroup.index() + 1;

  ++turnsSinceMove_;
  const uint64_t spent = runner_.spent();
  const Workgroup::Outcome outcome =
      workgroup.index() < execution_->limit() ? workgroup.resume(runner_) : Workgroup::Outcome::Finished;
  idleTurns_ = outcome == Workgroup::Outcome::Polling && runner_.spent() - spent < idleTurn ? idleTurns_ + 1 : 0;
  if (staysResident(workgroup, outcome))
    return;

  spares_.push_back(std::move(residents_.extract(resident).mapped()));
  spareAssigned_ = true;
  // A queue of waiting workgroups that was topped up all the time would make every later one wait as well.
  if (polling_ && capacity_ > 1)
    --capacity_;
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

bool Worker::hasStalled(TimePoint now) {
  const bool stalled = !std::exchange(advanced_, false);
  if (stalled && now - lastAdvance_ < (polling_ ? whenPolling : whenBusy).patience)
    return false;
  lastAdvance_ = now;
  return stalled;
}

bool Worker::retire() {
  return idleTurns_ > residents_.size() && execution_->retire([&] {
    laterBatches_.push_back(batch_);
    return Execution::Share{release(residents_.size()), laterBatches_};
  });
}

void Worker::admitMore() {
  // Polling workers retire until one is left, but busy ones share the memory.
  const uint64_t bytes = polling_ ? whenPolling.bytes : whenBusy.bytes / execution_->threads();
  const uint64_t most = std::max<uint64_t>(bytes / execution_->dispatch().bytesPerWorkgroup(), 2);
  if (residents_.size() >= capacity_ && capacity_ < most)
    capacity_ = std::min(capacity_ * 2, most);
}

Halt Worker::position(Fault::Cause cause) const {
  if (residents_.empty()) {
    const Dispatch& dispatch = execution_->dispatch();
    return {cause, std::min(batch_.next, dispatch.workgroupCount() - 1), 0, dispatch.launch.kernel->descriptor.entry};
  }
  return residents_.begin()->second->position(cause);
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
  laterBatches_.clear();
  residents_.clear();
  spares_.resize(std::min(spares_.size(), sparesKept));
  spareAssigned_ = false;
}

} // namespace drywave::device
