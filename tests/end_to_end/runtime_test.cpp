#include "end_to_end/run_fixture.h"
#include "support/installation.h"
#include "support/text.h"

#include <set>

namespace drywave {
namespace {

constexpr const char* llvmThatTraps = R"(
  namespace llvm { struct raw_ostream { void write(const char*, unsigned long); }; }
  void llvm::raw_ostream::write(const char*, unsigned long) { __builtin_trap(); }
  extern "C" void LLVMInitializeAMDGPUTargetInfo() { __builtin_trap(); })";

class Runtime : public RunFixture {
protected:
  /// With their versions, as in "hipMalloc@@hip_4.2".
  std::set<std::string> exportsOf(const std::string& library) const {
    std::set<std::string> names;
    for (const std::string& line : split(workspace.run({"nm", "-D", "--defined-only", library}).output, '\n'))
      if (line.size() > 19 && line[17] != 'A')
        names.insert(line.substr(19));
    return names;
  }

  void expectLaunchesWork(const std::string& target, const std::string& description) const {
    workspace.drywave({"compile", testProgram("module.hip"), "--arch", target, "-o", "module.hsaco"});
    const Outcome outcome =
        workspace.drywave({"run", "--arch", target, testProgram("launches.hip"), "--", "module.hsaco"});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr("compiled for blocks of at most 128 threads"));

    std::vector<std::string> lines = split(outcome.output, '\n');
    ASSERT_EQ(lines.size(), 304) << outcome;
    EXPECT_EQ(lines[0], description);
    EXPECT_EQ(lines[1], "a string of more than seven words, so that it takes many calls 002.5 -1 |   7 10000000000 z%");
    EXPECT_EQ(lines[2], "that was " + std::to_string(lines[1].size() + 1) + " bytes");
    for (int thread = 0; thread < 300; ++thread)
      EXPECT_THAT(lines, testing::Contains("thread " + std::to_string(thread)));
  }
};

TEST_F(Runtime, Memory) {
  const Outcome outcome = workspace.drywave({"run", testProgram("memory.hip")});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Runtime, StreamsAndEvents) {
  for (const char* threads : {"1", "4"}) {
    const Outcome outcome =
        workspace.drywave({"run", "--threads", threads, "--timeout", "120", testProgram("streams.hip")});
    EXPECT_EQ(outcome.status, 0) << outcome;
  }
}

TEST_F(Runtime, LaunchesOnGfx942) { expectLaunchesWork("gfx942", "gfx942:sramecc+:xnack- 9.4: 304 x 64 lanes"); }
TEST_F(Runtime, LaunchesOnGfx1100) { expectLaunchesWork("gfx1100", "gfx1100 11.0: 48 x 32 lanes"); }

TEST_F(Runtime, ServesNewerProgramsThatOpenItByPath) {
  compileForHost({testProgram("newer_abi.cpp"), "-std=c++20", "-o", "program", "-ldl"});
  const std::string device =
      "gfx942:sramecc+:xnack-: major 9, warp 64, units 304, cooperative 1, large BAR 1, guard -1\n"
      "by name: 6.0's layout, none for malloc\nunknown limits: 215, 1\ntype 0\ntype 1\ntype 2\ntype 3\n";
  const auto open = [&](const std::string& name) {
    return workspace.drywave({"run", "--", "./program", workspace.path(name)}).output;
  };
  EXPECT_EQ(open("libamdhip64.so.6.3.42134"), "version 6, without 7.1's calls\n" + device);
  EXPECT_EQ(open("libamdhip64.so.7"), "version 7, with 7.1's calls\n" + device);
  EXPECT_EQ(workspace.drywave({"run", "--arch", "gfx1100", "--", "./program", "libamdhip64.so.7", "batch"}).output,
            "status 1 at 3: 000000000\nstatus 0 at -1: 123412745\n");
}

TEST_F(Runtime, WinsOverAnRpathInAChildProcess) {
  workspace.write("other.cpp", "extern \"C\" int hipGetDeviceCount(int* count) { return *count = 9; }");
  workspace.write("main.cpp", "extern \"C\" int hipGetDeviceCount(int*);\n"
                              "int main() { int count; hipGetDeviceCount(&count); return count; }");
  compileForHost({"other.cpp", "-shared", "-fPIC", "-Wl,-soname,libamdhip64.so.6", "-o", "libamdhip64.so.6"});
  compileForHost({"main.cpp", "libamdhip64.so.6", "-Wl,--disable-new-dtags,-rpath,$ORIGIN", "-o", "program"});
  EXPECT_EQ(workspace.run({"./program"}).status, 9);
  EXPECT_EQ(workspace.drywave({"run", "--", "sh", "-c", "./program; exit $?"}).status, 1);
}

TEST_F(Runtime, LivesBesideAnotherLlvm) {
  if (DRYWAVE_IS_SANITIZED)
    GTEST_SKIP() << "sanitizers refuse the deep binding that this needs";
  workspace.write("other.cpp", llvmThatTraps);
  compileForHost({"other.cpp", "-shared", "-fPIC", "-o", "other.so"});
  const Outcome outcome =
      workspace.drywave({"run", "--engine", "jit", "--", "env", "LD_PRELOAD=./other.so", builtProgram(), "behave"});
  EXPECT_EQ(outcome.status, 0) << outcome;
}

TEST_F(Runtime, TellsAProgramThatCallsHsa) {
  workspace.write("main.cpp", "extern \"C\" int hsa_init();\n"
                              "int main(int count, char**) { return count > 1 && hsa_init() == 0; }");
  compileForHost({"main.cpp", installation::libraryFile("libhsa-runtime64.so.1"), "-Wl,-z,now", "-o", "program"});
  EXPECT_EQ(workspace.drywave({"run", "--", "./program"}).status, 0);
  const Outcome outcome = workspace.drywave({"run", "--", "./program", "call"});
  EXPECT_EQ(outcome.status, 87);
  EXPECT_THAT(outcome.errors, HasSubstr("calling HSA directly is not supported"));
}

TEST_F(Runtime, PrintsThroughABufferInAProgramWithAddressSanitizer) {
  const Outcome built = workspace.drywave({"compile", testProgram("buffered.hip"), "--arch", "gfx942", "--emit", "exe",
                                           "-o", "program", "--", "-mprintf-kind=buffered", "-fsanitize=address"});
  ASSERT_EQ(built.status, 0) << built;
  const Outcome outcome = workspace.drywave({"run", "--engine", "jit", "--", "./program"});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(outcome.output, "thread 0: 2.5%\n-7\n");
  EXPECT_THAT(workspace.drywave({"run", "--", "./program", "overrun"}).errors, HasSubstr("heap-buffer-overflow"));

  // A shared LLVM is no reason to bind deeply, which the sanitizer would refuse.
  workspace.write("other.cpp", llvmThatTraps);
  workspace.write("other.map", "LLVM_1 { *; };");
  compileForHost({"other.cpp", "-shared", "-fPIC", "-Wl,--version-script=other.map", "-o", "libLLVM-1.so"});
  const Outcome beside = workspace.drywave({"run", "--", "env", "LD_PRELOAD=./libLLVM-1.so", "./program"});
  EXPECT_EQ(beside.status, 0) << beside;
}

TEST_F(Runtime, ExplainsABadVariableWithoutTheLauncher) {
  const std::string program = builtProgram();
  workspace.setVariable("LD_LIBRARY_PATH", installation::libraryFolder());
  EXPECT_EQ(workspace.run({program, "behave"}).output, "hipSuccess\n");
  workspace.setVariable("DRYWAVE_ARCH", "gfx9999");
  EXPECT_THAT(workspace.run({program, "behave"}).errors, AllOf(HasSubstr("gfx9999"), HasSubstr("hipErrorNoDevice")));
}

TEST_F(Runtime, ExportsEveryFunctionOfTheCoreAndNothingButHip) {
  const std::set<std::string> exports = exportsOf(installation::libraryFile("libamdhip64.so.7"));
  EXPECT_THAT(exports, testing::Each(HasSubstr("@@hip_")));
  const std::set<std::string> defined = exportsOf(installation::libraryFile("libdrywave-hip.so"));
  ASSERT_TRUE(defined.contains("hipMalloc"));
  for (const std::string& name : defined)
    EXPECT_TRUE(name == "drywaveCore" || exports.lower_bound(name + '@')->starts_with(name + '@')) << name;
}

TEST_F(Runtime, ExportsAllThatTheRealLibraryDoes) {
  const std::string real = "/usr/lib/x86_64-linux-gnu/libamdhip64.so.5";
  if (!isFile(real))
    GTEST_SKIP() << real << " is not installed";
  const std::set<std::string> theirs = exportsOf(real), ours = exportsOf(installation::libraryFile("libamdhip64.so.5"));
  ASSERT_TRUE(theirs.contains("hipMalloc@@hip_4.2"));
  for (const std::string& name : theirs)
    EXPECT_TRUE(ours.contains(name)) << name;
}

} // namespace
} // namespace drywave
