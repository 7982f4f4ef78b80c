#include "check/dynamic/launch_watch.h"

#include "check/dynamic/bounds.h"
#include "check/dynamic/deadlock.h"
#include "check/dynamic/transfers.h"
#include "check/dynamic/undefined_values.h"
#include "support/bits.h"

#include <cstring>

namespace drywave::check {
namespace {

using ir::Input, ir::Space;

class LaunchWatch final : public device::LaunchObserver {
public:
  LaunchWatch(const Reporter& reporter, const KernelTraits& kernel, std::atomic<unsigned>& launches)
      : reporter(reporter), kernel(kernel), areas(reporter.memory(), kernel.tools),
        races{this->reporter, kernel, RecordFormat(reporter.dispatch().workgroupCount())},
        deadlock(this->reporter, launches), launches_(launches) {
    ++launches_;
  }
  ~LaunchWatch() override { --launches_; }

  std::unique_ptr<device::WorkgroupObserver> watchWorkgroups() override;

  const Reporter reporter;
  const KernelTraits& kernel;
  GlobalAreas areas;
  LaunchRaces races;
  DeadlockWatch deadlock;

private:
  std::atomic<unsigned>& launches_;
};

/// What the waves of a workgroup share.
struct Group {
  explicit Group(LaunchWatch& launch)
      : launch(launch), finder(launch.areas, lds),
        order(launch.races.graph, launch.kernel, launch.races.format.lastTime()), inFlight(launch.reporter) {
    lds.space = Space::Lds;
    lds.size = launch.reporter.dispatch().input(Input::LdsBytes);
    if (launch.kernel.tools.has(Tool::Init))
      lds.keepDefinedBytes();
    if (launch.kernel.tools.has(Tool::Race))
      lds.keepRecords();
  }

  LaunchWatch& launch;
  OwnedArea lds;
  AreaFinder finder;
  GroupOrder order;
  LdsInFlight inFlight;
  std::exception_ptr failure; ///< What a probe could not throw.
};

class WaveWatch final : public engine::Observer {
public:
  explicit WaveWatch(Group& group)
      : group_(group), tools_(group.launch.kernel.tools), values_(group.launch.reporter),
        races_(group.launch.races, group.order), transfers_(group.inFlight, group.lds, races_) {
    const device::Dispatch& dispatch = group.launch.reporter.dispatch();
    scratch_.space = Space::Scratch;
    scratch_.size = roundUp(dispatch.input(Input::ScratchBytes), 4) * dispatch.waveSize();
    if (tools_.has(Tool::Init) && scratch_.size != 0)
      scratch_.keepDefinedBytes();
  }

  void start(const Who& who) {
    who_ = who;
    lastBadCall_ = nullptr;
    scratch_.clear();
    values_.startWave();
    races_.order().start(who.wave);
    transfers_.startWave();
  }

  void probe(const engine::Wave& wave, const engine::Call& call) noexcept override {
    try {
      dispatch(wave, call);
    } catch (...) {
      group_.failure = std::current_exception();
    }
  }

  Verdict judge(const engine::Wave& wave, const engine::Call& call, const engine::Stop& access,
                unsigned offset) noexcept override {
    if (!tools_.has(Tool::Memory))
      return Verdict::AsUsual;
    try {
      const Reporter& reporter = group_.launch.reporter;
      if (isWidenedLoad(reporter, call, access, offset))
        return Verdict::Allow;
      // Lanes come in order. Only the first of an instruction is reported.
      const std::pair part(access.lane, offset);
      if (lastBadCall_ != &call || lastBadPart_ >= part)
        reportBadAccess(reporter, who_, wave, call, access);
      lastBadCall_ = &call;
      lastBadPart_ = part;
    } catch (...) {
      group_.failure = std::current_exception();
    }
    return Verdict::Skip;
  }

private:
  void dispatch(const engine::Wave& wave, const engine::Call& call) {
    const auto probe = call.node->as<ir::Probe>();
    const uint64_t lanes = call.operands[ProbeMask].uniform(wave);
    switch (const auto kind = static_cast<ProbeKind>(probe.kind)) {
    case ProbeKind::UndefinedAddress:
    case ProbeKind::UndefinedExec:
    case ProbeKind::UndefinedBranch:
      return values_.use(wave, *call.node, lanes, who_);
    case ProbeKind::Release:
      races_.order().update(wave.arrivals);
      return races_.order().release();
    case ProbeKind::Acquire:
      races_.order().update(wave.arrivals);
      return races_.order().acquire();
    case ProbeKind::Issue:
      return transfers_.issue(static_cast<ir::Counter>(probe.detail), who_, wave.arrivals);
    case ProbeKind::Wait:
      return transfers_.wait(std::bit_cast<ir::WaitCount>(call.operands[1].bits), who_, wave.arrivals);
    default:
      return access(kind, wave, call, lanes);
    }
  }

  void access(ProbeKind kind, const engine::Wave& wave, const engine::Call& call, uint64_t lanes) {
    for (const engine::Place& result : call.results)
      std::memset(result.lanes(wave), 0, result.varying() ? sizeof(uint32_t) * call.waveSize : sizeof(uint64_t));
    Touch touch(wave, call, who_);
    while (group_.finder.next(touch, lanes, scratch_)) {
      if (touch.area->space == Space::Lds && kind != ProbeKind::Returned)
        checkTransfers(kind, touch);
      if (tools_.has(Tool::Race))
        checkOrder(kind, touch);
      if (tools_.has(Tool::Init))
        trackValues(kind, touch);
    }
  }

  void checkTransfers(ProbeKind kind, const Touch& touch) {
    if (!group_.launch.kernel.transfersToLds)
      return;
    if (kind == ProbeKind::Store && touch.access.space == Space::Lds && touch.access.counter != ir::Counter::Lds)
      transfers_.transfer(touch);
    else
      group_.inFlight.check(touch, kind != ProbeKind::Load);
  }

  void checkOrder(ProbeKind kind, const Touch& touch) {
    if (kind == ProbeKind::Load)
      races_.load(touch);
    else if (kind == ProbeKind::Returned)
      races_.observe(touch);
    else
      races_.store(touch);
  }

  void trackValues(ProbeKind kind, const Touch& touch) {
    if (kind == ProbeKind::Load)
      values_.load(touch);
    else if (kind == ProbeKind::Store)
      values_.store(touch);
    else if (kind == ProbeKind::Atomic)
      values_.modify(touch);
  }

  Group& group_;
  const ToolSet tools_;
  Who who_;
  const engine::Call* lastBadCall_ = nullptr;
  std::pair<unsigned, unsigned> lastBadPart_;
  OwnedArea scratch_;
  UndefinedValues values_;
  WaveRaces races_;
  WaveTransfers transfers_;
};

class WorkgroupWatch final : public device::WorkgroupObserver {
public:
  explicit WorkgroupWatch(LaunchWatch& launch)
      : group_(launch), progress_(launch.deadlock), watchesProgress_(launch.kernel.tools.has(Tool::Sync)) {}

  void start(uint64_t index) override {
    index_ = index;
    group_.lds.clear();
    group_.order.start(index);
    group_.inFlight.clear();
    if (watchesProgress_)
      progress_.start();
  }

  engine::Observer& startWave(unsigned number) override {
    while (waves_.size() <= number)
      waves_.emplace_back(group_);
    waves_[number].start({index_, number});
    return waves_[number];
  }

  void pause(std::span<const std::unique_ptr<device::WaveSlot>> waves) override {
    throwFailure();
    if (watchesProgress_)
      progress_.pause(index_, waves, group_.launch.reporter.dispatch().registerBytes);
  }

  void finish() override {
    throwFailure();
    if (watchesProgress_)
      progress_.finish();
  }

private:
  void throwFailure() const {
    if (group_.failure)
      std::rethrow_exception(group_.failure);
  }

  Group group_;
  ProgressWatch progress_;
  const bool watchesProgress_;
  uint64_t index_ = 0;
  std::deque<WaveWatch> waves_;
};

std::unique_ptr<device::WorkgroupObserver> LaunchWatch::watchWorkgroups() {
  return std::make_unique<WorkgroupWatch>(*this);
}

} // namespace

std::unique_ptr<device::LaunchObserver> watchLaunch(const Reporter& reporter, const KernelTraits& kernel,
                                                    std::atomic<unsigned>& launches) {
  return std::make_unique<LaunchWatch>(reporter, kernel, launches);
}

} // namespace drywave::check
