#include "device/wave_runner.h"

#include "device/execution.h"

#include <algorithm>

namespace drywave::device {
namespace {

/// Heat is sampled: the region that is running when this many operations have gathered gets them all.
constexpr uint64_t heatSample = 20'011;
/// Only loops spend budget. What a run does outside them is taken to be its region's size, up to this.
constexpr uint64_t longestStraightRun = 2'000;
/// Enough for a few looks at what a spinning wave waits for.
constexpr int32_t glance = 200;

bool seesOtherWorkgroups(const engine::Call& call) {
  const ir::Node& node = *call.node;
  return node.op == ir::Op::Atomic || (node.op == ir::Op::Load && node.as<ir::Access>().scope >= ir::Scope::Device);
}

} // namespace

void WaveRunner::join(Execution& execution, const Dispatch& dispatch) {
  execution_ = &execution;
  dispatch_ = &dispatch;
  firstBudget_ = slice;
  if (std::exchange(exactBounds_, dispatch.exactBounds) != dispatch.exactBounds)
    generation_ = 0;
}

void WaveRunner::refreshWindows() {
  const uint64_t generation = memory_.generation();
  if (std::exchange(generation_, generation) == generation)
    return;
  windows_ = {};
  recentReads_ = recentWrites_ = {};
}

void WaveRunner::prepare(TieredRegion& region) {
  if (engine_ != Engine::Jit || region.entry() != nullptr)
    return;
  const Execution::Pause pause(*execution_);
  try {
    count(region.compileNow([&] { return execution_->interrupted(); }), statistics);
  } catch (const Error& error) {
    throw error.within(fmt::format("kernel {}", object::demangle(dispatch_->launch.kernel->name)));
  }
  if (region.entry() == nullptr)
    throw Execution::Interrupted();
}

Status WaveRunner::interpret(TieredRegion& region, engine::Wave& wave) {
  ++statistics.interpretedRuns;
  const int32_t budget = wave.budget;
  const uint64_t straight = wave.resume == 0 ? std::min<uint64_t>(region.plan().region.size(), longestStraightRun) : 0;
  const Status status = region.interpret(wave);
  unreported_ += budget - wave.budget + straight + runCost;
  if (unreported_ >= heatSample && engine_ == Engine::Auto)
    count(region.warm(std::exchange(unreported_, 0)), statistics);
  return status;
}

Status WaveRunner::followJumps(WaveSlot& slot) {
  engine::Wave& wave = slot.wave;
  for (;;) {
    TieredRegion* next = regionAt(wave.target - wave.input(ir::Input::ImageAddress), wave.scalars[ir::Register::State]);
    if (next == nullptr)
      return Status::Exited;
    slot.enter(*next);
    // A loop may go round several regions, none of which knows that it is in one.
    wave.budget -= runCost;
    if (wave.budget <= 0)
      return Status::Preempted;
    if (const Status status = runRegion(slot); status != Status::Exited)
      return status;
  }
}

/// A wave that has spent its budget and is back in the same state can only be waiting for memory to change. Or it
/// keeps its state in memory, and then the mistake costs nothing but time.
void WaveRunner::noticeSpinning(WaveSlot& slot) {
  const engine::Plan& plan = slot.region->plan();
  slot.budget = std::min(4 * slot.budget, slice);
  if (slot.wave.resume == 0 || std::ranges::none_of(plan.calls, seesOtherWorkgroups))
    return;
  const size_t fingerprint =
      std::hash<std::string_view>()(asText({slot.wave.frame, plan.frameBytes})) + slot.wave.resume;
  if (std::exchange(slot.fingerprint, fingerprint) != fingerprint)
    return;
  slot.status = Status::Slept;
  slot.budget = firstBudget_ = glance;
}

TieredRegion* WaveRunner::regionAt(uint64_t address, uint64_t state) {
  KernelCode& code = dispatch_->code;
  const uint64_t hash = (address + state * 31) * 0x9e37'79b9'7f4a'7c15 >> 40;
  KnownJump& known = jumps_[hash % jumps_.size()];
  if (known.kernel == code.serial() && known.address == address && known.state == state)
    return known.region;

  TieredRegion* region = code.continuation(address, state, statistics);
  if (region != nullptr)
    prepare(*region);
  known = {code.serial(), address, state, region};
  return region;
}

engine::Window WaveRunner::findWindow(uint64_t address, bool write) {
  RecentWindows& recent = write ? recentWrites_ : recentReads_;
  for (const engine::Window& window : recent.windows)
    if (window.holds(address, 1))
      return window;
  const engine::Window found = memory_.findWindow(address, write, dispatch_->exactBounds);
  recent.windows[recent.next++ % recent.windows.size()] = found;
  return found;
}

void WaveRunner::receive(uint32_t message, uint32_t payload) {
  try {
    if (const auto& services = dispatch_->launch.services)
      services->receive(message, payload);
    refreshWindows();
  } catch (...) {
    execution_->abort(std::current_exception());
  }
}

} // namespace drywave::device
