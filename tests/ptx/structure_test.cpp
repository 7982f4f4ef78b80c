#include "hostcall/run.h"
#include "translated.h"

namespace drywave::ptx {
namespace {

using testing::ElementsAre;

class PtxStructure : public Translated {
protected:
  PtxStructure() : Translated("structure.ptx") {}
};

TEST_P(PtxStructure, KeepsNamesParametersVariablesAndCalls) {
  auto* out = gpu.allocate<int32_t>(16);
  device::Launch launch = gpu.prepare("exp", {1}, {2}, int8_t{-3}, std::array{0, 0, 0, 1000}, out);
  launch.dynamicLdsBytes = 256;
  EXPECT_EQ(launch.kernel->name, "exp");
  EXPECT_EQ(launch.kernel->arguments.at(1).offset, 8U);
  EXPECT_EQ(launch.kernel->arguments.at(2).offset, 24U);

  testing::internal::CaptureStdout();
  hostcall::runWithServices(gpu.device, launch);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "-42 ok\n");
  EXPECT_THAT(std::vector(out, out + 8), ElementsAre(997, 300, 0, 0, 9, 5, 77, 100));
  EXPECT_THAT(std::vector(out + 8, out + 16), ElementsAre(997, 300, -2, 1, 9, 5, 77, 200));

  launch.block = {65};
  EXPECT_THROW(gpu.device.run(launch), device::InvalidLaunch);
}

INSTANTIATE_TEST_SUITE_P(, PtxStructure, Translated::ways(), Translated::nameOf);

} // namespace
} // namespace drywave::ptx
