#include "samples.h"
#include "support/installation.h"

namespace drywave::harness {
namespace {

class Discovery : public Compile {
protected:
  Discovery() { write("a.hip", hipKernel); }

  /// A compiler that fails after saying who it is and how it was called.
  void addCompiler(const std::string& name) const {
    const std::string script = "#!/bin/sh\necho \"I am " + name + ": $*\" >&2\nexit 1\n";
    writeFile(write(name, script), asBytes(script), FileMode::Executable);
  }
};

TEST_F(Discovery, TheOptionComesBeforeRocmPathAndLlvmsFolderBeforeBin) {
  for (const char* name : {"chosen/bin/clang", "rocm/bin/clang", "rocm/lib/llvm/bin/clang"})
    addCompiler(name);
  setVariable("ROCM_PATH", path("rocm"));
  expectFailure("a.hip -o a -- -nogpulib", 1, "I am rocm/lib/llvm/bin/clang");
  expectFailure("a.hip --toolchain chosen -o a -- -nogpulib", 1, "I am chosen/bin/clang");
}

TEST_F(Discovery, ACompleteRocmIsUsedAsItIs) {
  addCompiler("rocm/lib/llvm/bin/clang");
  write("rocm/include/hip/hip_version.h", "#define HIP_VERSION_MAJOR 7\n");
  for (const std::string library : {"ocml", "oclc_abi_version_600", "oclc_isa_version_942"})
    write("rocm/amdgcn/bitcode/" + library + ".bc", "");
  const Outcome outcome = compile("a.hip --toolchain rocm -o a");
  EXPECT_TRUE(outcome.errors.contains("--rocm-path=" + path("rocm"))) << outcome;
  EXPECT_TRUE(outcome.errors.contains("--rocm-device-lib-path=" + path("rocm/amdgcn/bitcode"))) << outcome;
  EXPECT_FALSE(outcome.errors.contains("hip5")) << outcome;
}

TEST_F(Discovery, AFolderWithoutACompilerIsAnError) {
  expectFailure("a.hip --toolchain . -o a", 2, "--toolchain names ., which has no clang");
  setVariable("ROCM_PATH", "nowhere");
  expectFailure("a.hip -o a", 2, "ROCM_PATH names nowhere, which is not a folder");
}

TEST_F(Discovery, TheCacheFollowsItsVariables) {
  write("a.cl", openClKernel);
  setVariable("XDG_CACHE_HOME", path("xdg"));
  setVariable("DRYWAVE_CACHE_DIR", "");
  drywave({"run", "a.cl"});
  EXPECT_TRUE(isFolder(path("xdg/drywave/builds")));
  setVariable("DRYWAVE_CACHE_DIR", "own");
  drywave({"run", "a.cl"});
  EXPECT_TRUE(isFolder(path("own/builds")));
}

TEST_F(Discovery, AnInstallationUsesItsOwnFilesWhereverItIsMoved) {
  ASSERT_EQ(run({"cmake", "--install", installation::root(), "--prefix", path("first")}).status, 0);
  ASSERT_EQ(run({"mv", "first", "second"}).status, 0);
  write("main.c", "int hipInit(unsigned); int main(void) { return hipInit(0); }");
  const Outcome outcome = run({path("second/bin/drywave"), "compile", "main.c", "--emit", "exe", "-o", "program"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_TRUE(read("program").contains(path("second/lib/drywave")));
  EXPECT_EQ(run({path("program")}).status, 0);
}

} // namespace
} // namespace drywave::harness
