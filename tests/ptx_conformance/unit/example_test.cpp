// Follows examples/temporal_upscale/README.md.
#include "harness/workspace.h"
#include "ptx_conformance/description.h"
#include "ptx_conformance/recording.h"
#include "ptx_conformance/values.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace drywave::conformance {
namespace {

using harness::Outcome;
using testing::HasSubstr;

class UpscalingExample : public testing::Test, protected harness::Workspace {
protected:
  UpscalingExample() {
    std::filesystem::copy(harness::projectFile("examples/temporal_upscale"), path("."),
                          std::filesystem::copy_options::recursive);
  }
};

TEST_F(UpscalingExample, HoldsWhatTheGpuWasGivenAndWhatItWrote) {
  const Set set = Set::ofCheckout();
  const Form form = set.read("kernels").back();
  ASSERT_EQ(form.section->module, read("upscale.ptx"));
  const std::array inputs{"colour", "depth", "motion", "history"};
  for (size_t index = 0; index < inputs.size(); ++index)
    EXPECT_EQ(readFile(path("data/") + inputs[index] + ".bin"), valuesOf(form.operands[index]).bytes) << inputs[index];
  EXPECT_EQ(readFile(path("data/expected.bin")), Recording::read(set.recordingPath("kernels")).of(form));
}

TEST_F(UpscalingExample, GoesFromAWindowsLibraryToAPackage) {
  const Outcome linked = run({DRYWAVE_CLANG, "--target=x86_64-pc-windows-msvc", "-fuse-ld=lld", "-nostdlib", "-shared",
                              "-Wl,-noentry", "library.s", "-o", "upscaler.dll"});
  ASSERT_EQ(linked.status, 0) << linked;
  ASSERT_TRUE(read("upscaler.dll").starts_with("MZ"));
  EXPECT_THAT(drywave({"inspect", "upscaler.dll"}).output, HasSubstr("upscale"));

  for (const std::vector<std::string>& command : {std::vector<std::string>{"build", "-o", "out"},
                                                  {"verify", "out"},
                                                  {"pack", "out", "-o", "upscale.tar.zst"},
                                                  {"install", "upscale.tar.zst", "--prefix", "installed"}}) {
    const Outcome outcome = drywave(command);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }
  for (const std::string target : {"gfx1100", "gfx1201"})
    EXPECT_THAT(drywave({"inspect", "installed/" + target + "/upscale.hsaco"}).output, HasSubstr(target));

  std::string expected = read("data/expected.bin");
  expected[4000] ^= 4;
  write("data/expected.bin", expected);
  EXPECT_EQ(drywave({"verify", "out"}).status, 1);
}

} // namespace
} // namespace drywave::conformance
