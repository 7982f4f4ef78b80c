#include "profile/profiler.h"

#include "device/dispatch.h"
#include "engine/core/lane_access.h"
#include "profile/code_lines.h"
#include "profile/counters.h"
#include "profile/traffic.h"
#include "support/file.h"
#include "support/hash.h"

#include <deque>
#include <filesystem>

namespace drywave::profile {
namespace {

using ir::Input, ir::Space;

/// What one thread has counted in one launch.
struct Sheet {
  std::vector<Counts> counters;
  uint64_t waves = 0;
};

class SheetKeeper final : public device::WorkgroupObserver, public engine::Observer {
public:
  SheetKeeper(Sheet& sheet, unsigned banks) : sheet_(sheet), banks_(banks) {}

  void start(uint64_t /*index*/) override {}
  void pause(std::span<const std::unique_ptr<device::WaveSlot>> /*waves*/) override {}
  void finish() override {}
  engine::Observer& startWave(unsigned /*number*/) override {
    ++sheet_.waves;
    return *this;
  }

  void probe(const engine::Wave& wave, const engine::Call& call) noexcept override {
    const auto probe = call.node->as<ir::Probe>();
    if (probe.detail >= sheet_.counters.size())
      sheet_.counters.resize(probe.detail + 1);
    Counts& counts = sheet_.counters[probe.detail];
    if (static_cast<ProbeKind>(probe.kind) == ProbeKind::Access)
      return countTraffic(wave, call, counts);
    ++counts.executions;
    counts.threads += std::popcount(call.operands[1].uniform(wave));
  }

  Verdict judge(const engine::Wave& /*wave*/, const engine::Call& /*call*/, const engine::Stop& /*access*/,
                unsigned /*offset*/) noexcept override {
    return Verdict::AsUsual;
  }

private:
  void countTraffic(const engine::Wave& wave, const engine::Call& call, Counts& counts) const {
    const auto access = std::bit_cast<ir::Access>(call.operands[1].bits);
    std::array<LaneAddress, 64> global, lds;
    size_t inGlobal = 0, inLds = 0;
    for (uint64_t lanes = call.operands[0].uniform(wave); lanes != 0; lanes &= lanes - 1) {
      const unsigned lane = std::countr_zero(lanes);
      const uint64_t address = call.operands[2].at(wave, lane);
      const Space space = access.space == Space::Flat ? engine::spaceOfFlat(address) : access.space;
      const bool inScratch =
          address - wave.input(Input::ScratchAddress) < wave.input(Input::ScratchBytes) * call.waveSize;
      if (space == Space::Lds)
        lds[inLds++] = {lane, static_cast<uint32_t>(address)};
      else if (space == Space::Global && !inScratch && call.operands[3].at(wave, lane) != 0)
        global[inGlobal++] = {lane, address};
    }
    countSegments(std::span(global).first(inGlobal), access.bytes, counts);
    countLdsPasses(std::span(lds).first(inLds), access.bytes, banks_, counts);
  }

  Sheet& sheet_;
  unsigned banks_;
};

} // namespace

/// All that is known of one kernel. It outlasts the kernel's module.
struct Profiler::Tally {
  Kernel kernel() const {
    Kernel kernel{name, target, lines->hash(), launches, sum.waves};
    for (const auto& [address, instruction] : layout.instructions)
      kernel.instructions[address] = {instruction.text, std::string(instruction.unit), lines->lineToBlame(address)};
    for (size_t index = 0; index < sum.counters.size(); ++index)
      for (const uint32_t address : layout.counters[index].addresses) {
        Counts counts = sum.counters[index];
        if (layout.instructions.at(address).usesLanes) {
          counts.vectorLanes = counts.executions * waveSize;
          counts.activeVectorLanes = counts.threads;
        }
        kernel.instructions[address].counts += counts;
      }
    return kernel;
  }

  std::string name, target;
  unsigned waveSize = 0, banks = 0;
  std::shared_ptr<const CodeLines> lines;

  mutable ForkSafeMutex mutex;
  CounterLayout layout;
  uint64_t launches = 0;
  Sheet sum;
};

class Profiler::LaunchWatch final : public device::LaunchObserver {
public:
  explicit LaunchWatch(Tally& tally) : tally_(tally) {}

  ~LaunchWatch() override {
    const std::lock_guard lock(tally_.mutex);
    ++tally_.launches;
    tally_.sum.counters.resize(tally_.layout.counters.size());
    for (const Sheet& sheet : sheets_) {
      tally_.sum.waves += sheet.waves;
      for (size_t index = 0; index < sheet.counters.size(); ++index)
        tally_.sum.counters[index] += sheet.counters[index];
    }
  }

  std::unique_ptr<device::WorkgroupObserver> watchWorkgroups() override {
    const std::lock_guard lock(tally_.mutex);
    return std::make_unique<SheetKeeper>(sheets_.emplace_back(), tally_.banks);
  }

private:
  Tally& tally_;
  std::deque<Sheet> sheets_;
};

class Profiler::KernelWatch final : public device::KernelObserver {
public:
  KernelWatch(const object::CodeObject& code, const lift::Machine& machine, std::shared_ptr<Tally> tally)
      : code_(code), machine_(machine), tally_(std::move(tally)) {}

  ir::Region instrument(ir::Region lifted) override {
    const std::lock_guard lock(tally_->mutex);
    return addCounters(lifted, code_, machine_, tally_->layout);
  }
  bool wantsExactBounds() const override { return false; }
  std::unique_ptr<device::LaunchObserver> watch(const device::Dispatch& /*dispatch*/) override {
    return std::make_unique<LaunchWatch>(*tally_);
  }

private:
  const object::CodeObject& code_;
  const lift::Machine& machine_;
  std::shared_ptr<Tally> tally_;
};

std::unique_ptr<device::KernelObserver> Profiler::watch(const object::CodeObject& code, const object::Kernel& kernel,
                                                        const lift::Machine& machine) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const CodeLines>& lines = lines_[hashOf(code.bytes())];
  if (!lines)
    lines = std::make_shared<CodeLines>(code);
  tallies_.push_back(std::make_shared<Tally>(kernel.name, std::string(machine.target->name),
                                             machine.descriptor.waveSize, ldsBanksOf(*machine.target), lines));
  return std::make_unique<KernelWatch>(code, machine, tallies_.back());
}

Profile Profiler::profile() const {
  const std::lock_guard lock(mutex_);
  Profile counted;
  std::map<std::string, std::map<uint64_t, uint64_t>> threadsByCode;
  for (const std::shared_ptr<Tally>& tally : tallies_) {
    const std::lock_guard tallyLock(tally->mutex);
    if (tally->launches == 0)
      continue;
    const Kernel& kernel = counted.kernels.emplace_back(tally->kernel());
    for (const auto& [address, instruction] : kernel.instructions)
      threadsByCode[kernel.code][address] += instruction.counts.threads;
  }
  for (const auto& [hash, threads] : threadsByCode)
    lines_.at(hash)->addCoverage(threads, counted.coverage);
  Profile whole; // A module may have been loaded more than once.
  whole.add(counted);
  return whole;
}

void Profiler::forgetCounts() {
  const std::lock_guard lock(mutex_);
  for (const std::shared_ptr<Tally>& tally : tallies_) {
    const std::lock_guard tallyLock(tally->mutex);
    tally->launches = 0;
    tally->sum = {};
  }
}

Profile collectProfiles(const std::string& folder) {
  Profile whole;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    if (entry.path().extension() == ".json")
      whole.add(Profile::fromJson(readTextFile(entry.path())));
  return whole;
}

} // namespace drywave::profile
