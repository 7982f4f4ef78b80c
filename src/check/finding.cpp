#include "check/finding.h"

#include "device/report_parts.h"
#include "support/checksum.h"
#include "support/text.h"
#include "support/words.h"

#include <set>

namespace drywave::check {
namespace {

using device::placeOf;
using device::ReportText;
using device::tupleOf;

void addSite(ReportText& report, const Site& site) {
  report.addSource(site.source);
  report.add("instruction", fmt::format("{} at {:#x}", site.instruction, site.address));
  if (site.block)
    report.add("block", tupleOf(*site.block));
  if (site.thread)
    report.add("thread", tupleOf(*site.thread) + (site.wave ? fmt::format(" in wave {}", *site.wave) : ""));
  else if (site.wave)
    report.add("wave", std::to_string(*site.wave));
}

void addCalls(ReportText& report, std::string_view label, std::span<const object::SourceLine> calls) {
  constexpr size_t shown = 3;
  const object::SourceLine* first = device::userLineOf(calls);
  if (first == nullptr)
    return;
  calls = calls.subspan(first - calls.data());
  for (const object::SourceLine& call : calls.first(std::min(calls.size(), shown)))
    report.add(&call == first ? label : "called from",
               placeOf(call) + (call.function.empty() ? "" : " in " + call.function));
}

/// With the lines that it was inlined from, since a helper may be at fault in one of its uses only.
std::string sourceLinesOf(std::span<const object::SourceLine> source) {
  std::string lines;
  for (const object::SourceLine& line : source)
    lines += fmt::format("{}:{};", line.file, line.line);
  return lines;
}

} // namespace

Site Site::at(const object::CodeObject& code, const object::Kernel& kernel, uint64_t address, std::string role) {
  return {.role = std::move(role),
          .address = address,
          .instruction = device::instructionAt(code, kernel.descriptor.waveSize, address),
          .source = device::sourceAt(code, address)};
}

const object::SourceLine* Site::userLine() const { return device::userLineOf(source); }

std::string Finding::rule() const { return fmt::format("{}/{}", nameOf(tool), kind); }

const object::SourceLine* Finding::line() const {
  return sites.empty() ? device::userLineOf(allocatedAt) : sites.front().userLine();
}

std::string Finding::fingerprint() const {
  // A set, because either side of a race may come first.
  std::set<std::string> places;
  for (const Site& site : sites)
    places.insert(site.source.empty() ? std::to_string(site.address) : sourceLinesOf(site.source));
  if (sites.empty())
    places.insert(sourceLinesOf(allocatedAt));
  std::string identity = fmt::format("{} {} {} {}", rule(), possible, kernel, target);
  for (const std::string& place : places)
    identity += ' ' + place;
  return fnv1aOf(asBytes(identity));
}

std::string Finding::text() const {
  ReportText report(fmt::format("{}{}: {}", possible ? "possible " : "", rule(), summary));
  if (!kernel.empty())
    report.add("kernel", object::demangle(kernel) + (target.empty() ? "" : " for " + target));
  for (const Site& site : sites) {
    if (!site.role.empty()) {
      report.text += "\n  " + site.role;
      report.indent = 4;
    }
    addSite(report, site);
    report.indent = 2;
  }
  if (allocation)
    report.add("allocation", device::describe(*allocation, address));
  addCalls(report, "allocated at", allocatedAt);
  addCalls(report, "freed at", freedAt);
  if (!hint.empty())
    report.add("hint", hint);

  std::vector<std::string> lines = split(report.text, '\n');
  for (std::string& line : lines)
    line = printable(std::move(line));
  return join(lines, "\n");
}

} // namespace drywave::check
