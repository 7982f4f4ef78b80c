#pragma once

#include "support/error.h"

namespace drywave::cli {

/// Scripts depend on these numbers. A command that runs a program otherwise returns that program's status.
enum ExitCode : int {
  Success = 0,
  Failure = 1,       ///< A build, comparison or gate failed.
  BadInput = 2,      ///< Bad usage, or a damaged or missing file.
  KernelFault = 86,  ///< A kernel faulted, timed out or has findings.
  Unsupported = 87,  ///< Something is not implemented, or nothing was checked.
  Interrupted = 130, ///< Ctrl-C stopped a kernel.
};

inline ExitCode exitCodeFor(ErrorKind kind) {
  if (kind == ErrorKind::KernelFault)
    return KernelFault;
  return kind == ErrorKind::Unsupported ? Unsupported : BadInput;
}

} // namespace drywave::cli
