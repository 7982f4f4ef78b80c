#include "check/dynamic/deadlock.h"

#include <algorithm>

namespace drywave::check {
namespace {

using namespace std::chrono_literals;

constexpr auto patience = 1s, patienceWithOutside = 20s;
/// Most workgroups end before this, and are never looked at.
constexpr uint64_t turnsTrusted = 8;
constexpr size_t mostSites = 8;

size_t stateOf(const device::WaveSlot& slot, size_t registerBytes) {
  const engine::Wave& wave = slot.wave;
  const auto hash = [](const void* start, size_t bytes) {
    return std::hash<std::string_view>()({static_cast<const char*>(start), bytes});
  };
  return hash(wave.frame, slot.region->plan().frameBytes) * 3 + hash(wave.scalars, registerBytes) + wave.address;
}

} // namespace

void ProgressWatch::start() {
  turns_ = 0;
  launch_.noteStart();
}

void ProgressWatch::pause(uint64_t workgroup, std::span<const std::unique_ptr<device::WaveSlot>> waves,
                          size_t registerBytes) {
  if (++turns_ <= turnsTrusted)
    return launch_.noteProgress();
  recentStates_.resize(waves.size());
  bool stuck = true;
  std::vector<DeadlockWatch::Waiter> waiters;
  for (size_t index = 0; index < waves.size(); ++index) {
    const device::WaveSlot& slot = *waves[index];
    auto& recent = recentStates_[index];
    if (const size_t state = stateOf(slot, registerBytes); std::ranges::find(recent, state) == recent.end()) {
      std::shift_right(recent.begin(), recent.end(), 1);
      recent.front() = state;
      stuck = false;
    }
    waiters.push_back({{workgroup, static_cast<unsigned>(slot.wave.input(ir::Input::WaveIndex))},
                       slot.wave.address,
                       slot.status == engine::Status::Waiting});
  }
  if (stuck)
    launch_.noteStuck(workgroup, std::move(waiters));
  else
    launch_.noteProgress();
}

void DeadlockWatch::noteStuck(uint64_t workgroup, std::vector<Waiter> waiters) {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (progressed_.exchange(false)) {
    stuck_.clear();
    since_ = now;
  }
  stuck_[workgroup] = std::move(waiters);
  if (now - since_ < patience || stuck_.size() != started_ - finished_)
    return;
  if (now - since_ < patienceWithOutside && mayBeWaitingForOutside())
    return;
  report();
  throw Error(ErrorKind::KernelFault,
              fmt::format("kernel {} is deadlocked", object::demangle(reporter_.dispatch().launch.kernel->name)));
}

bool DeadlockWatch::mayBeWaitingForOutside() const {
  using enum device::MemoryKind;
  return launches_ > 1 || started_ != reporter_.dispatch().workgroupCount() ||
         std::ranges::any_of(reporter_.memory().allocations(), [](const device::Allocation& allocation) {
           return allocation.kind == Host || allocation.kind == Managed || allocation.kind == Registered;
         });
}

void DeadlockWatch::report() const {
  struct Crowd {
    Waiter first;
    uint64_t waves = 0;
  };
  // Those that spin come first, since they hold up the rest.
  std::map<std::pair<bool, uint32_t>, Crowd> crowds;
  uint64_t total = 0;
  for (const auto& [workgroup, waiters] : stuck_)
    for (const Waiter& waiter : waiters) {
      ++crowds.try_emplace({waiter.atBarrier, waiter.instruction}, waiter).first->second.waves;
      ++total;
    }

  const Waiter& culprit = crowds.begin()->second.first;
  reporter_.report({Tool::Sync, "deadlock", culprit.instruction}, culprit.who, [&](Finding& finding) {
    finding.summary = total == 1 ? "the only wave that is left waits for a change that nothing will make"
                                 : fmt::format("all {} waves that are left wait, and none can go on", total);
    finding.sites.clear();
    for (const auto& [place, crowd] : crowds) {
      const auto& [who, instruction, atBarrier] = crowd.first;
      const std::string doing = atBarrier ? "at a barrier" : "spinning";
      if (finding.sites.size() < mostSites)
        finding.sites.push_back(
            reporter_.siteOf(instruction, who, crowd.waves == 1 ? doing : fmt::format("{} {}", crowd.waves, doing)));
    }
    finding.hint = "the threads of a wave run in lockstep, so one that spins also holds up the others of its wave";
  });
}

} // namespace drywave::check
