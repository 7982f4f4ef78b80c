// Turns a recipe into candidates.
#pragma once

#include "toolchain/toolchain.h"
#include "workflow/matrix.h"
#include "workflow/report.h"

#include <functional>

namespace drywave::workflow {

struct BuildRequest {
  std::string folder;
  Selection selection;
  unsigned jobs = 0; ///< Zero for one a core.
  /// Hears of each candidate as it ends, one at a time.
  std::function<void(const CandidateReport&, size_t ended, size_t total)> onProgress;
};

/// A mistake in the request or the recipe is thrown before anything is written. A candidate that fails is reported,
/// and does not stop the others.
BuildReport build(const toolchain::Toolchain& toolchain, const Recipe& recipe, const BuildRequest& request);

} // namespace drywave::workflow
