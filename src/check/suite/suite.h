// All the tools, at work on the launches of one process:
//
//     check::Suite suite(options, print);
//     suite.attach(device);
//     suite.beforeLaunch(launch);
//     device.run(launch);
//     suite.finish();
//     const check::Report report = suite.report();
#pragma once

#include "check/collector.h"
#include "check/options.h"
#include "check/report.h"
#include "device/device.h"

namespace drywave::check {

/// Every member may be called from any thread.
class Suite {
public:
  explicit Suite(Options options, Collector::Listener listener = {});
  ~Suite();

  /// Has the tools that observe a run watch the device, which must outlive the suite. Call it before any allocation.
  void attach(device::Device& device);

  /// Counts the launch, and applies the code tools to a kernel that is new. False when the filter leaves it out.
  bool beforeLaunch(const device::Launch& launch);
  /// Looks for leaks, if the options ask for that.
  void finish();

  Collector& collector() { return collector_; }
  Report report() const;

private:
  struct State;

  Options options_;
  Collector collector_;
  std::unique_ptr<State> state_;
};

} // namespace drywave::check
