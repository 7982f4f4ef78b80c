#include "check/dynamic/reporter.h"

namespace drywave::check {

std::string Location::str() const {
  if (space == ir::Space::Global)
    return fmt::format("global address {:#x}", address);
  return fmt::format("{} offset {}", space == ir::Space::Lds ? "LDS" : "scratch", static_cast<int32_t>(address));
}

void Reporter::report(const Problem& problem, const Who& who, const std::function<void(Finding&)>& describe) const {
  if (collector_ == nullptr)
    return;
  const device::Launch& launch = dispatch_.launch;
  collector_->report({problem.tool, problem.kind, &launch.module->code(), launch.kernel, problem.instruction,
                      problem.otherInstruction, problem.possible},
                     [&](Finding& finding) {
                       identify(finding.sites.front(), who);
                       describe(finding);
                     });
}

Site Reporter::siteOf(uint32_t instruction, const Who& who, std::string role) const {
  Site site = Site::at(dispatch_.launch.module->code(), *dispatch_.launch.kernel, instruction, std::move(role));
  identify(site, who);
  return site;
}

void Reporter::identify(Site& site, const Who& who) const {
  site.block = dispatch_.idOf(who.workgroup);
  site.wave = who.wave;
  if (who.lane)
    site.thread =
        device::Dispatch::positionIn(dispatch_.shapeAt(*site.block).block, who.wave * dispatch_.waveSize() + *who.lane);
}

void Reporter::locate(Finding& finding, Location location) const {
  if (location.space != ir::Space::Global)
    return;
  finding.address = location.address;
  finding.allocation = memory_.nearest(location.address);
}

} // namespace drywave::check
