#include "harness/workspace.h"
#include "toolchain/compile.h"

#include <gtest/gtest.h>

namespace drywave::toolchain {
namespace {

class BuildCache : public testing::Test, protected harness::Workspace {
protected:
  BuildCache() {
    setenv("DRYWAVE_CACHE_DIR", path("cache").c_str(), 1);
    request.targets = {target::TargetId::parse("gfx942")};
    request.emit = Emit::Assembly;
    request.flags = {"-nogpuinc", "-nogpulib"};
    write("odd $name #1.h", "#define VALUE 0x1234");
    request.sources = {write("kernel.hip", R"(
      #ifdef __HIP_DEVICE_COMPILE__
      #include "odd $name #1.h"
      __attribute__((global)) void fill(int* p) { *p = VALUE; }
      #endif
      #warning remember me)")};
  }
  ~BuildCache() override { unsetenv("DRYWAVE_CACHE_DIR"); }

  CachedBuild build() const { return compileCached(Toolchain::find(), request); }

  CompileRequest request;
};

TEST_F(BuildCache, ASecondBuildIsTheFirstWithItsWarnings) {
  const CachedBuild first = build();
  write("odd $name #1.h", "#define VALUE 0x1234");
  const CachedBuild second = build();
  EXPECT_EQ(second.path, first.path);
  EXPECT_TRUE(second.warnings.contains("remember me"));
}

TEST_F(BuildCache, NoticesAChangedHeaderAndRemembersTheOldOne) {
  const std::string first = build().path;
  write("odd $name #1.h", "#define VALUE 0x5678");
  EXPECT_TRUE(readTextFile(build().path).contains("0x5678"));
  write("odd $name #1.h", "#define VALUE 0x1234");
  EXPECT_EQ(build().path, first);
}

TEST_F(BuildCache, NoticesChangedOptions) {
  build();
  request.defines = {"fill=renamed"};
  EXPECT_TRUE(readTextFile(build().path).contains("renamed"));
  request.targets = {target::TargetId::parse("gfx1100")};
  EXPECT_TRUE(readTextFile(build().path).contains("gfx1100"));
}

TEST_F(BuildCache, ReplacesADamagedEntry) {
  writeFile(build().path, "damaged");
  EXPECT_TRUE(readTextFile(build().path).contains("0x1234"));
}

TEST_F(BuildCache, AHeaderThatHasGoneFailsTheBuild) {
  build();
  run({"rm", "odd $name #1.h"});
  EXPECT_THROW(build(), BuildFailure);
}

} // namespace
} // namespace drywave::toolchain
