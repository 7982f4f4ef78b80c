#include "check/code/tools.h"

#include "check/report.h"
#include "isa/hazards.h"
#include "isa/missing_waits.h"
#include "support/text.h"
#include "support/words.h"

#include <fmt/core.h>

namespace drywave::check {
namespace {

using isa::Spacing;

std::string spacingOf(const isa::Hazard& hazard) {
  switch (hazard.rule->spacing) {
  case Spacing::WaitStates:
    return fmt::format("{} and has {}", counted(hazard.needed, "wait state"), hazard.found);
  case Spacing::VectorInstructions:
  case Spacing::RealVectorWork:
    return fmt::format("{} between them and has {}", counted(hazard.needed, "vector instruction"), hazard.found);
  default:
    return "a wait for the ALU and has none";
  }
}

Finding findingOf(const isa::Hazard& hazard, const isa::ControlFlow& flow, const Functions& functions) {
  const isa::Step &first = flow[hazard.first], &second = flow[hazard.second];
  const auto verb = [](bool writes) { return writes ? "writes" : "reads"; };
  const std::string registers = hazard.registers.str();
  const std::string secondDoes = hazard.rule->second.roles != 0
                                     ? fmt::format("{} {} too soon after", verb(hazard.secondWrites), registers)
                                     : "comes too soon after";
  const std::string firstDoes = hazard.registers.empty() ? ""
                                : hazard.rule->second.roles != 0
                                    ? fmt::format(" {} it", verb(hazard.firstWrites))
                                    : fmt::format(" {} {}", verb(hazard.firstWrites), registers);
  Finding finding =
      functions.newFinding(Tool::Hazard, hazard.rule->name,
                           fmt::format("{} {} {}{}: that needs {}", second.instruction.mnemonic, secondDoes,
                                       first.instruction.mnemonic, firstDoes, spacingOf(hazard)));
  finding.possible = hazard.rule->precaution;
  finding.sites = {functions.siteOf(second), functions.siteOf(first, "after")};
  finding.hint = fmt::format("put `{}` before it", join(hazard.cure(), "; "));
  return finding;
}

Finding findingOf(const isa::Lapse& lapse, const Functions& functions) {
  const isa::InFlight::Entry& entry = lapse.entry;
  const std::string_view earlier = entry.step->instruction.mnemonic;
  const std::string registers = (lapse.use.registers & entry.result).str();
  Finding finding;
  if (lapse.ldsRead != nullptr) {
    finding =
        functions.newFinding(Tool::Wait, "lds-write-at-barrier",
                             fmt::format("{} may still be in flight when other waves pass this barrier", earlier));
    finding.sites = {functions.siteOf(*lapse.step), functions.siteOf(*entry.step, "written by"),
                     functions.siteOf(*lapse.ldsRead, "LDS is then read by")};
  } else {
    finding = functions.newFinding(Tool::Wait, lapse.use.writes() ? "early-overwrite" : "early-read",
                                   fmt::format("{} is {} while {} may still be loading it", registers,
                                               lapse.use.writes() ? "overwritten" : "read", earlier));
    finding.sites = {functions.siteOf(*lapse.step), functions.siteOf(*entry.step, "loaded by")};
  }
  finding.possible = lapse.possible;
  finding.hint = fmt::format("put `{}` before it{}", lapse.cure(functions.target()),
                             earlier.starts_with("flat_") ? "; a flat load needs the waits of both LDS and other memory"
                             : entry.inOrder              ? ""
                                                          : "; scalar loads return in any order");
  return finding;
}

/// Where the tools lose the trail. A jump out of any other function than a kernel is its return.
void addUnchecked(std::vector<Finding>& findings, const object::CodeObject& code, const object::Function& function,
                  const Functions& functions, Tool tool) {
  const auto add = [&](std::string_view why, Site site) {
    findings.push_back(
        functions.newFinding(tool, uncheckedCode, fmt::format("{}, so what follows is not checked", why)));
    findings.back().possible = true;
    findings.back().sites = {std::move(site)};
  };
  for (const auto& [entry, flow] : functions.all())
    for (const uint64_t address : flow.gaps())
      add(fmt::format("there is no instruction of {} here", functions.target().name),
          {.address = address, .instruction = "?", .source = code.sourceLines(address)});
  for (const isa::Step& step : functions.root().steps())
    if (function.kernel != nullptr && step.transfer == isa::Transfer::Jump && !step.target)
      add("this jump's target is only known at run time", functions.siteOf(step));
}

} // namespace

std::vector<Finding> findMissingWaits(const Functions& functions) {
  std::vector<Finding> findings;
  for (const isa::Lapse& lapse : isa::findMissingWaits(functions.root(), functions.all(), functions.target()))
    findings.push_back(findingOf(lapse, functions));
  return findings;
}

std::vector<Finding> findMissingWaitStates(const Functions& functions) {
  std::vector<Finding> findings;
  for (const auto& [entry, flow] : functions.all())
    for (const isa::Hazard& hazard : isa::findHazards(flow, functions.target()))
      findings.push_back(findingOf(hazard, flow, functions));
  return findings;
}

CodeFindings checkFunction(const object::CodeObject& code, const object::Function& function, ToolSet tools) {
  CodeFindings result;
  if (!tools.has(Tool::Wait) && !tools.has(Tool::Hazard))
    return result;
  const Functions functions(code, function);
  if (tools.has(Tool::Wait))
    result.findings = findMissingWaits(functions);
  if (tools.has(Tool::Hazard))
    std::ranges::move(findMissingWaitStates(functions), std::back_inserter(result.findings));
  addUnchecked(result.findings, code, function, functions, tools.has(Tool::Wait) ? Tool::Wait : Tool::Hazard);
  std::ranges::sort(result.findings, {}, [](const Finding& finding) {
    return std::tie(finding.sites.front().address, finding.tool, finding.summary);
  });

  for (const auto& [entry, flow] : functions.all()) {
    result.reached.insert(entry);
    result.callsIndirectly |= std::ranges::any_of(flow.steps(), [](const isa::Step& step) {
      return step.isIndirect() && !step.jumpsThrough(isa::returnAddress);
    });
  }
  return result;
}

} // namespace drywave::check
