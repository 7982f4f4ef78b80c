#pragma once

#include "bench/workload.h"
#include "check/tools.h"
#include "device/options.h"
#include "support/process.h"

#include <chrono>
#include <memory>

namespace drywave::bench {

/// One way to run a workload, with its code compiled and its inputs in place.
class Contestant {
public:
  virtual ~Contestant() = default;

  virtual std::string name() const = 0;
  virtual void resetOutput() = 0;
  /// Returns when the result is complete.
  virtual void run() = 0;
  /// Runs, and returns the seconds that count.
  virtual double time();
  virtual bool isCorrect() = 0;
};

using Contestants = std::vector<std::unique_ptr<Contestant>>;

/// Throws if the command fails.
std::string outputOf(const Command& command);

/// Compiles a source of the checkout, and returns the path of its code object.
std::string compile(const std::string& source, const target::TargetId& target);

/// `workload` must outlive the result. With tools, a finding is an error. Without a `codeObject`, its source is
/// compiled. The CUDA engine is timed on its GPU, and must not leave the kernel to the CPU.
std::unique_ptr<Contestant> onDrywave(const Workload& workload, const device::Options& options,
                                      check::ToolSet tools = {}, const std::string& codeObject = {});

/// Runs both at once, each on a thread of its own.
std::unique_ptr<Contestant> sideBySide(std::unique_ptr<Contestant> first, std::unique_ptr<Contestant> second);

/// The median seconds of each. They take turns, so that a change in the machine's load touches all alike.
/// A first turn warms up. Its result and the last one's are checked, and a wrong one is an error.
std::vector<double> race(const Contestants& contestants, unsigned repeats);

double median(std::vector<double> values);

template <typename Work>
double secondsOf(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

} // namespace drywave::bench
