#include "check/report.h"

#include "check/collector.h"
#include "support/text.h"
#include "support/words.h"

#include <fmt/core.h>

#include <algorithm>

namespace drywave::check {
namespace {

std::string lineOf(const Finding& finding) {
  std::string text = fmt::format("  {}{}", finding.possible ? "possible " : "", finding.rule());
  if (const object::SourceLine* line = finding.line(); line != nullptr && line->line != 0)
    text += fmt::format(" at {}:{}", line->file, line->line);
  else if (!finding.sites.empty())
    text += fmt::format(" at {:#x} in {}", finding.sites.front().address, object::demangle(finding.kernel));
  return printable(finding.count == 1 ? text : fmt::format("{}, {} times", text, finding.count));
}

std::string extentOf(const Report& report) {
  if (report.isStatic)
    return counted(report.kernels, "kernel") +
           (report.functions != 0 ? " and " + counted(report.functions, "other function") : "");
  if (report.checkedLaunches == report.launches)
    return counted(report.launches, "launch");
  return fmt::format("{} of {}", report.checkedLaunches, counted(report.launches, "launch"));
}

} // namespace

void Report::take(const Collector& collector) {
  findings = collector.findings();
  suppressed = collector.suppressed();
}

size_t Report::certain() const { return std::ranges::count(findings, false, &Finding::possible); }

Verdict Report::verdict() const {
  if (certain() != 0 || !faults.empty())
    return Verdict::Failed;
  if (!isStatic)
    return checkedLaunches == 0 ? Verdict::Unchecked : Verdict::Clean;
  const bool isWhole = omissions.empty() && std::ranges::count(findings, uncheckedCode, &Finding::kind) == 0;
  return kernels + functions != 0 && isWhole ? Verdict::Clean : Verdict::Unchecked;
}

std::vector<std::string> Report::summary() const {
  constexpr size_t listed = 20;
  std::vector<std::string> lines;
  for (const bool possible : {false, true})
    for (const Finding& finding : findings)
      if (finding.possible == possible && lines.size() < listed)
        lines.push_back(lineOf(finding));
  if (findings.size() > listed)
    lines.push_back(fmt::format("  and {} more", findings.size() - listed));
  for (const std::string& omission : omissions)
    lines.push_back(printable("not checked: " + omission));

  std::vector<std::string> counts{certain() == 0 ? "no findings" : counted(certain(), "finding")};
  if (findings.size() != certain())
    counts.push_back(fmt::format("{} possible", findings.size() - certain()));
  if (suppressed != 0)
    counts.push_back(fmt::format("{} suppressed", suppressed));
  if (!faults.empty())
    counts.push_back(counted(faults.size(), "fault"));
  const bool didNothing = checkedLaunches + kernels + functions == 0 && findings.empty() && faults.empty();
  lines.push_back(fmt::format("checked {} with {}: {}", extentOf(*this), tools.str(),
                              didNothing ? "nothing was checked" : join(counts)));
  return lines;
}

} // namespace drywave::check
