#include "check/dynamic/checker.h"

#include "check/dynamic/bounds.h"
#include "check/dynamic/defined_bytes.h"
#include "check/dynamic/instrument.h"
#include "check/dynamic/launch_watch.h"

namespace drywave::check {

class Checker::KernelWatch final : public device::KernelObserver {
public:
  KernelWatch(Checker& checker, const lift::Machine& machine, ToolSet tools, Collector* collector)
      : checker_(checker), machine_(machine), traits_(traitsFor(*machine.target, tools)), collector_(collector) {}

  ir::Region instrument(ir::Region lifted) override { return check::instrument(std::move(lifted), machine_, traits_); }
  bool wantsExactBounds() const override { return traits_.tools.has(Tool::Memory); }
  std::unique_ptr<device::LaunchObserver> watch(const device::Dispatch& dispatch) override {
    return watchLaunch({dispatch, checker_.memory_, collector_}, traits_, checker_.launches_);
  }

private:
  Checker& checker_;
  const lift::Machine& machine_;
  KernelTraits traits_;
  Collector* collector_;
};

Checker::Checker(device::Device& device, Options options, Collector& collector)
    : memory_(device.memory()), options_(std::move(options)), collector_(collector) {
  device.attach(*this, options_.scheduleSeed);
}

Checker::~Checker() { DefinedAllocations::shared().forget(memory_); }

void Checker::reportLeaks() {
  if (options_.leaks && options_.tools.has(Tool::Memory))
    check::reportLeaks(memory_, collector_);
}

std::unique_ptr<device::KernelObserver> Checker::watch(const object::CodeObject& /*code*/, const object::Kernel& kernel,
                                                       const lift::Machine& machine) {
  if (options_.chooses(kernel.name))
    return std::make_unique<KernelWatch>(*this, machine, options_.tools, &collector_);
  // What any kernel writes is initialised for those that follow.
  return options_.tools.has(Tool::Init) ? std::make_unique<KernelWatch>(*this, machine, ToolSet{Tool::Init}, nullptr)
                                        : nullptr;
}

void Checker::noteUninitialised(const void* start, uint64_t bytes) {
  if (options_.tools.has(Tool::Init))
    DefinedAllocations::shared().noteUninitialised(memory_, start, bytes);
}

void Checker::noteWrite(const void* start, uint64_t bytes, const void* source) {
  if (options_.tools.has(Tool::Init))
    DefinedAllocations::shared().noteWrite(start, bytes, source);
}

} // namespace drywave::check
