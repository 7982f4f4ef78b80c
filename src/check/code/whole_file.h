#pragma once

#include "check/collector.h"
#include "check/options.h"
#include "check/report.h"

namespace drywave::check {

/// Applies the code tools to every kernel and function that a file holds for `targets`, or for any when there are none.
/// Zero threads mean one a core.
Report checkFile(const std::string& path, const std::vector<std::string>& targets, const Options& options,
                 unsigned threads, const Collector::Listener& listener);

} // namespace drywave::check
