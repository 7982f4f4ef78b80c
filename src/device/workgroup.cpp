// Waves take turns in the order of their numbers. One that ends in its first run leaves its slot to the next, so a
// kernel without barriers runs all its waves in one frame, which stays in the processor's cache.
#include "device/workgroup.h"

#include <algorithm>
#include <cstring>

namespace drywave::device {
namespace {

using enum ir::Input;

/// The operations after which a workgroup lets others run.
constexpr uint64_t turn = 4 * slice;

/// Under a seed, waves start with short turns of different lengths, so that their loops interleave.
constexpr uint64_t longestShuffledSlice = 256;

bool isFault(Status status) { return status == Status::Stopped || status == Status::Exited; }

} // namespace

void Workgroup::assign(const Dispatch& dispatch) {
  dispatch_ = &dispatch;
  live_ = prepared_ = 0;
  observer_ = dispatch.observer ? dispatch.observer->watchWorkgroups() : nullptr;
}

inline WaveSlot& Workgroup::freeSlot() {
  if (live_ == prepared_) [[unlikely]]
    prepareSlot();
  return *slots_[live_];
}

void Workgroup::prepareSlot() {
  if (prepared_ == slots_.size())
    slots_.push_back(std::make_unique<WaveSlot>(memory_));
  WaveSlot& slot = *slots_[prepared_];
  engine::Wave& wave = slot.wave;
  wave.inputs = dispatch_->inputs;
  wave.input(ScratchAddress) = reinterpret_cast<uint64_t>(slot.scratch.reserve(dispatch_->waveScratchBytes()));
  wave.lds = lds_.reserve(wave.input(LdsBytes));
  wave.workgroup = &shared_;
  wave.observer = nullptr;
  uint8_t* registers = slot.registers.reserve(std::max(dispatch_->registerBytes, vectorFileOffset));
  wave.scalars = reinterpret_cast<uint64_t*>(registers);
  wave.vectors = reinterpret_cast<uint32_t*>(registers + vectorFileOffset);
  ++prepared_;
}

Workgroup::Outcome Workgroup::start(WaveRunner& runner, uint64_t index, Dim3 id) {
  const Dispatch::Shape& shape = dispatch_->shapeAt(id);
  const size_t registerBytes = dispatch_->registerBytes;
  index_ = index;
  shared_ = {};
  live_ = 0;
  ++runner.statistics.workgroups;
  runner.statistics.waves += shape.waves;
  if (observer_) [[unlikely]]
    observer_->start(index);

  for (unsigned place = 0; place < shape.waves; ++place) {
    const bool shuffles = dispatch_->seed.has_value();
    const unsigned number = shuffles ? dispatch_->shuffled(place, shape.waves, index) : place;
    WaveSlot& slot = freeSlot();
    engine::Wave& wave = slot.wave;
    wave.input(WorkgroupX) = id.x;
    wave.input(WorkgroupY) = id.y;
    wave.input(WorkgroupZ) = id.z;
    wave.input(WaveIndex) = number;
    wave.arrivals = 0;
    if (observer_) [[unlikely]]
      wave.observer = &observer_->startWave(number);
    if (registerBytes != 0) [[unlikely]]
      std::memset(wave.scalars, 0, registerBytes);
    slot.budget = shuffles ? 1 + dispatch_->dice(index << 5 | number) % longestShuffledSlice : runner.firstBudget();
    slot.enter(*shape.entry);

    const Status status = runner.run(slot);
    if (status == Status::Ended) [[likely]]
      continue;
    if (isFault(status)) {
      culprit_ = &slot;
      return Outcome::Faulted;
    }
    ++live_;
  }
  return announce(live_ == 0 ? Outcome::Finished : takeTurn(runner));
}

Workgroup::Outcome Workgroup::resume(WaveRunner& runner) { return announce(takeTurn(runner)); }

inline Workgroup::Outcome Workgroup::announce(Outcome outcome) {
  if (observer_ && outcome == Outcome::Finished) [[unlikely]]
    observer_->finish();
  else if (observer_ && outcome != Outcome::Faulted) [[unlikely]]
    observer_->pause(std::span(slots_).first(live_));
  return outcome;
}

Workgroup::Outcome Workgroup::takeTurn(WaveRunner& runner) {
  const uint64_t endOfTurn = runner.spent() + turn;
  for (;;) {
    uint32_t arrivedByAll = UINT32_MAX;
    for (unsigned place = 0; place < live_; ++place)
      arrivedByAll = std::min(arrivedByAll, slots_[place]->wave.arrivals);

    bool slept = false;
    unsigned kept = 0;
    for (unsigned place = 0; place < live_; ++place) {
      WaveSlot& slot = *slots_[place];
      if ((slot.status != Status::Waiting || slot.wave.arrivals <= arrivedByAll) && isFault(runner.run(slot))) {
        culprit_ = &slot;
        return Outcome::Faulted;
      }
      slept |= slot.status == Status::Slept;
      if (slot.status != Status::Ended)
        slots_[kept++].swap(slots_[place]);
    }

    live_ = kept;
    if (live_ == 0)
      return Outcome::Finished;
    if (slept)
      return Outcome::Polling;
    if (runner.spent() >= endOfTurn)
      return Outcome::Paused;
  }
}

Halt Workgroup::fault() const {
  using enum Fault::Cause;
  if (culprit_->status == Status::Exited)
    return haltOf(*culprit_, Jump);
  return haltOf(*culprit_, culprit_->wave.stop.error != nullptr ? Instruction : Access);
}

Halt Workgroup::position(Fault::Cause cause) const {
  const auto live = std::span(slots_).first(live_);
  const auto busy = std::ranges::find_if(live, [](const auto& slot) { return slot->status != Status::Waiting; });
  return haltOf(busy != live.end() ? **busy : *live.front(), cause);
}

Halt Workgroup::haltOf(const WaveSlot& slot, Fault::Cause cause) const {
  const engine::Wave& wave = slot.wave;
  return {cause,
          index_,
          static_cast<unsigned>(wave.input(WaveIndex)),
          wave.address,
          wave.target,
          wave.stop,
          wave.input(ScratchAddress)};
}

} // namespace drywave::device
