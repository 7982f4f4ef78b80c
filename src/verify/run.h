// What came of running one case on one candidate, before anything is compared.
#pragma once

#include "verify/binding.h"
#include "verify/gpu.h"

namespace drywave::verify {

class Results;

struct Run {
  static constexpr unsigned formatVersion = 1;

  enum class End : uint8_t {
    Completed,
    Refused,     ///< A launch was invalid, or a kernel changed an input.
    Faulted,     ///< A kernel faulted, timed out or has findings.
    Unsupported, ///< Which says nothing about the candidate.
  };

  /// Contents are named by their hashes, and kept in Results.
  struct Output {
    Strings frames;
    Strings marks;          ///< For each frame, the bytes that were written, if the buffer is traced.
    bool isTouched = false; ///< Whether kernels are known to have written to it at all.
  };

  End end = End::Completed;
  std::string message; ///< Unless it completed.
  bool isSampled = false;
  double seconds = 0;                    ///< Of all its launches.
  std::map<std::string, Output> outputs; ///< By name. Empty unless it completed.
  std::string program;                   ///< The hash of the drywave that ran it.

  static Run endedBy(const Error& error);

  std::string json() const;
  /// Empty for anything but a whole run of this format version.
  static std::optional<Run> parse(const std::string& text);
};

/// The time is the best of `timings` passes through the case. Only a failure to store results is thrown.
Run runCase(const Case& testCase, const Binding& binding, const GpuMaker& makeGpu, const Results& results,
            unsigned timings = 1);

} // namespace drywave::verify
