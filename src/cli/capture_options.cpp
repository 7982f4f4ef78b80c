#include "cli/capture_options.h"

#include "support/error.h"

namespace drywave::cli {

void CaptureOptions::declare(Options& options) {
  options.value("--capture", "DIR", "Record launches as cases for 'drywave verify'", storeIn(folder_));
  options
      .value("--capture-kernel", "NAME", "Record only this kernel; wildcards work",
             [this](const std::string& name) {
               request_.kernels.push_back(name);
               isNarrowed_ = true;
             })
      .repeatable();
  options.value("--capture-launches", "LIST", "Which launches of each kernel, as in 1,5-8,100- or all (default: 1-8)",
                [this](const std::string& list) {
                  request_.launches = capture::LaunchSet(list);
                  isNarrowed_ = true;
                });
}

void CaptureOptions::begin(Command& command) {
  if (folder_.empty() && isNarrowed_)
    throw invalidInput("--capture-kernel and --capture-launches need --capture");
  if (folder_.empty())
    return;
  request_.folder = folder_;
  request_.prepare();
  command.environment.merge(request_.environment());
}

bool CaptureOptions::end() const {
  if (folder_.empty())
    return true;
  const auto [seen, recorded, casesFile] = request_.conclude(folder_);
  const char* which = request_.kernels.empty() ? "" : " of the chosen kernels";
  fmt::print(stderr, "drywave: recorded {} of {} launches{}{}\n", recorded, seen, which,
             recorded < seen ? " (--capture-launches chooses)" : "");
  if (recorded != 0)
    fmt::print(stderr, "drywave: their cases are in {}\n", casesFile);
  return recorded != 0;
}

} // namespace drywave::cli
