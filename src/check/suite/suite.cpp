#include "check/suite/suite.h"

#include "check/code/tools.h"
#include "check/dynamic/checker.h"

namespace drywave::check {
namespace {

struct KnownModule {
  std::map<const object::Kernel*, bool> chosen; ///< The kernels that have been launched.
  std::atomic<bool> checkedAllFunctions = false;
};

void checkCode(const object::CodeObject& code, const object::Kernel& kernel, KnownModule& known, ToolSet tools,
               Collector& collector) {
  const auto check = [&](const object::Function& function) {
    CodeFindings result = checkFunction(code, function, tools);
    for (Finding& finding : result.findings)
      collector.add(std::move(finding));
    return result;
  };
  const CodeFindings direct = check({.name = kernel.name,
                                     .address = kernel.descriptor.entry,
                                     .waveSize = kernel.descriptor.waveSize,
                                     .kernel = &kernel});
  // A call through a pointer may reach any of them.
  if (direct.callsIndirectly && !known.checkedAllFunctions.exchange(true))
    for (const object::Function& function : object::functionsOf(code))
      if (function.kernel == nullptr && !direct.reached.contains(function.address))
        check(function);
}

} // namespace

struct Suite::State {
  ForkSafeMutex mutex;
  /// By owner and not by address, which a later module may have too.
  std::map<std::weak_ptr<device::Module>, KnownModule, std::owner_less<>> modules;
  std::deque<Checker> checkers;
  uint64_t launches = 0, checkedLaunches = 0;
};

Suite::Suite(Options options, Collector::Listener listener)
    : options_(std::move(options)), collector_(options_.suppressions, std::move(listener)),
      state_(std::make_unique<State>()) {}

Suite::~Suite() = default;

void Suite::attach(device::Device& device) {
  const std::lock_guard lock(state_->mutex);
  state_->checkers.emplace_back(device, options_, collector_);
}

bool Suite::beforeLaunch(const device::Launch& launch) {
  std::unique_lock lock(state_->mutex);
  KnownModule& known = state_->modules[launch.module];
  const auto [kernel, isNew] = known.chosen.try_emplace(launch.kernel);
  if (isNew)
    kernel->second = options_.chooses(launch.kernel->name);
  const bool isChosen = kernel->second;
  ++state_->launches;
  state_->checkedLaunches += isChosen;
  lock.unlock();
  if (isNew && isChosen)
    checkCode(launch.module->code(), *launch.kernel, known, options_.tools, collector_);
  return isChosen;
}

void Suite::finish() {
  const std::lock_guard lock(state_->mutex);
  for (Checker& checker : state_->checkers)
    checker.reportLeaks();
}

Report Suite::report() const {
  Report report{.tools = options_.tools};
  report.take(collector_);
  const std::lock_guard lock(state_->mutex);
  report.launches = state_->launches;
  report.checkedLaunches = state_->checkedLaunches;
  return report;
}

} // namespace drywave::check
