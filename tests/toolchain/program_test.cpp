// Whole HIP programs, with the real headers. They are compiled through the cache, since each takes seconds.
#include "harness/workspace.h"
#include "toolchain/compile.h"

#include <gtest/gtest.h>

namespace drywave::toolchain {
namespace {

harness::Outcome buildAndRun(const std::vector<std::string>& names, const std::string& arch, CompileRequest request) {
  for (const std::string& name : names)
    request.sources.push_back(harness::projectFile("tests/toolchain/programs/" + name));
  request.targets = {target::TargetId::parse(arch)};
  request.emit = Emit::Executable;
  setenv("DRYWAVE_CACHE_DIR", harness::testCacheFolder().c_str(), 1);
  const CachedBuild program = compileCached(Toolchain::find(), request);
  EXPECT_EQ(program.warnings, "");
  return harness::Workspace().drywave({"run", "--arch", arch, "--", program.path});
}

struct Variant {
  const char* arch;
  const char* optimisation;
  unsigned waveSize;
};

void PrintTo(const Variant& variant, std::ostream* stream) {
  *stream << variant.arch << "-O" << variant.optimisation << "-wave" << variant.waveSize;
}

class HipHeaders : public testing::TestWithParam<Variant> {};

TEST_P(HipHeaders, ComputeWhatTheyShould) {
  const auto [arch, optimisation, waveSize] = GetParam();
  CompileRequest request{.optimisation = optimisation};
  if (waveSize == 64)
    request.flags = {"-mwavefrontsize64"};
  const harness::Outcome outcome = buildAndRun({"headers.hip"}, arch, request);
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.output, fmt::format("four is 4\nwave{}\n", waveSize));
}

INSTANTIATE_TEST_SUITE_P(Targets, HipHeaders,
                         testing::Values(Variant{"gfx908", "2", 64}, Variant{"gfx942", "3", 64},
                                         Variant{"gfx1030", "0", 64}, Variant{"gfx11-generic", "3", 32},
                                         Variant{"gfx1201", "0", 32}, Variant{"gfx1250", "1", 32}));

TEST(HipProgram, UsesDeviceCodeAcrossFiles) {
  const harness::Outcome outcome =
      buildAndRun({"several/main.cpp", "several/kernel.cu", "several/functions.hip"}, "gfx1100", {});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.output, "115\n");
}

} // namespace
} // namespace drywave::toolchain
