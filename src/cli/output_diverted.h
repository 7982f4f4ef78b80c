#pragma once

#include "support/descriptor.h"

#include <cstdio>

namespace drywave::cli {

/// While it lives, what is printed to standard output goes to standard error, and so stays out of a report.
class OutputDiverted {
public:
  OutputDiverted() : original_(dup(STDOUT_FILENO)) { dup2(STDERR_FILENO, STDOUT_FILENO); }
  OutputDiverted(const OutputDiverted&) = delete;
  OutputDiverted& operator=(const OutputDiverted&) = delete;
  ~OutputDiverted() {
    std::fflush(stdout);
    dup2(original_.get(), STDOUT_FILENO);
  }

private:
  Descriptor original_;
};

} // namespace drywave::cli
