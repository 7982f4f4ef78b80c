// Runs a recipe's cases on built candidates, and records each one's verdict. docs/verifying.md describes the rules.
#pragma once

#include "verify/report.h"

#include <functional>

namespace drywave::verify {

struct Request {
  Strings paths;      ///< Candidates, or output folders.
  std::string recipe; ///< Empty for the one that they were built from.
  Strings targets;    ///< Patterns. Only candidates that fit one are judged.
  Strings cases;      ///< Only these run, and then no candidate passes.

  std::string engine = "auto"; ///< Or "interp", "jit" or "hip".
  std::string numerics = "fast";
  std::string hipLibrary;
  bool check = false;
  unsigned threads = 0;      ///< For all runs together. Zero for one a core.
  unsigned jobs = 0;         ///< Runs at once. Zero for one a thread.
  double timeoutSeconds = 0; ///< For each launch. Zero for what the recipe says.

  /// Where runs are kept. The first is written. Empty for ".verify" beside the first candidate.
  Strings resultFolders;
  bool rerun = false; ///< Uses no run that was kept.
  /// A shard does every `shards`th run, counted from one, and judges nothing. A merge runs nothing, and judges.
  unsigned shard = 0, shards = 0;
  bool merge = false;

  std::string saveFolder; ///< For inputs and outputs as .npy files.

  /// Hears of each run as it ends, one at a time.
  std::function<void(const std::string& candidate, const std::string& testCase, size_t ended, size_t total)> onProgress;
};

/// A mistake in the request or the recipe is thrown before any verdict is written.
Report verify(const Request& request);

} // namespace drywave::verify
