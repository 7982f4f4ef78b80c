#pragma once

#include "support/test_device.h"

#include <gtest/gtest.h>

namespace drywave::test {

/// A device with kernels.hip loaded.
struct Gpu : TestDevice {
  explicit Gpu(std::string_view target = "gfx942", unsigned threads = 1, double timeoutSeconds = 60)
      : Gpu(device::Options{.target = target::TargetId::parse(target),
                            .engine = defaultEngine(),
                            .threads = threads,
                            .timeoutSeconds = timeoutSeconds,
                            .showProgress = false}) {}
  explicit Gpu(const device::Options& options) : TestDevice(options) { compileFile("tests/device/kernels.hip"); }

  device::Fault faultOf(const device::Launch& launch) {
    try {
      device.run(launch);
    } catch (const device::KernelFault& fault) {
      return fault.fault();
    }
    throw std::logic_error("the kernel ran to its end");
  }
};

/// For tests that run once for each wave size.
using OnEachTarget = testing::TestWithParam<const char*>;
inline const auto eachTarget = testing::Values("gfx942", "gfx1100");

/// The number of the line of kernels.hip that holds `text`.
unsigned lineWith(std::string_view text);

template <typename T>
std::vector<T> contents(const T* data, size_t count) {
  return {data, data + count};
}

} // namespace drywave::test
