#include "device/fault.h"

#include "device/report_parts.h"

namespace drywave::device {

const object::SourceLine* Fault::userLine() const { return userLineOf(source); }

std::string Fault::text() const {
  ReportText report(fmt::format("kernel {}: {}", object::demangle(kernel), summary));
  report.addSource(source);
  if (!instruction.empty() && !summary.contains(instruction))
    report.add("instruction", fmt::format("{} at {:#x}", instruction, address));
  report.add("block", tupleOf(block));
  if (thread)
    report.add("thread", fmt::format("{} in wave {}", tupleOf(*thread), wave));
  else
    report.add("wave", std::to_string(wave));
  if (access && access->nearest)
    report.add("nearest", describe(*access->nearest, access->address));
  if (access && !access->hint.empty())
    report.add("hint", access->hint);
  return report.text;
}

} // namespace drywave::device
