// Runs a test on each of three targets, with a module that came through each back end.
#pragma once

#include "modules.h"
#include "support/file.h"
#include "support/test_device.h"

#include <gmock/gmock.h>

namespace drywave::ptx {

class Translated : public testing::TestWithParam<std::tuple<std::string, std::string>> {
public:
  static auto ways() {
    return testing::Combine(testing::Values("gfx942", "gfx1100", "gfx1201"), testing::Values("llvm", "hip"));
  }
  static std::string nameOf(const testing::TestParamInfo<ParamType>& info) {
    return std::get<0>(info.param) + '_' + std::get<1>(info.param);
  }

protected:
  explicit Translated(std::string_view file) {
    const std::string path = fmt::format("tests/ptx/kernels/{}", file);
    if (std::get<1>(GetParam()) == "llvm")
      gpu.compileFile(path);
    else
      gpu.compile("module.hip", printHip(lowered(readTextFile(test::checkoutFile(path)))), {"-nogpuinc", "-Werror"});
  }

  test::TestDevice gpu{std::get<0>(GetParam())};
};

} // namespace drywave::ptx
