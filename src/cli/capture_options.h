#pragma once

#include "capture/request.h"
#include "cli/options.h"
#include "support/process.h"

namespace drywave::cli {

/// --capture, and the options that choose what it records.
class CaptureOptions {
public:
  void declare(Options& options);

  /// Prepares the folder, and tells the command's runtimes what to record.
  void begin(Command& command);
  /// Says what was recorded. False when captures were asked for and there is none.
  bool end() const;

private:
  std::string folder_;
  capture::Request request_;
  bool isNarrowed_ = false;
};

} // namespace drywave::cli
