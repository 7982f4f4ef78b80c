#pragma once

#include "check/dynamic/checker.h"
#include "support/test_device.h"

namespace drywave::test {

/// A test device with the tools attached.
struct CheckedDevice : TestDevice {
  explicit CheckedDevice(const device::Options& options, const check::Options& checks = {})
      : TestDevice(options), checker(device, checks, collector) {}
  explicit CheckedDevice(std::string_view target, const check::Options& checks = {})
      : TestDevice(target), checker(device, checks, collector) {}

  template <typename T>
  T* uninitialised(size_t count) {
    T* memory = allocate<T>(count);
    checker.noteUninitialised(memory, count * sizeof(T));
    return memory;
  }

  /// The text of every finding.
  std::string findings() const {
    std::string text;
    for (const check::Finding& finding : collector.findings())
      text += finding.text() + '\n';
    return text;
  }

  check::Collector collector;
  check::Checker checker;
};

} // namespace drywave::test
