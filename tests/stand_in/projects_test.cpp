// Builds projects that were written for ROCm, as their users would.
#include "harness/workspace.h"
#include "support/installation.h"

#include <gmock/gmock.h>

namespace drywave::stand_in {
namespace {

using harness::Outcome;
using testing::HasSubstr;
using testing::Not;

class Projects : public testing::Test, protected harness::Workspace {
protected:
  /// Without the HIP headers, which take most of a compiler's time, a program declares what it needs of the runtime.
  Projects() {
    write("main.cpp", R"(
      struct dim3 { unsigned x, y, z; dim3(unsigned x) : x(x), y(1), z(1) {} };
      extern "C" int hipMallocManaged(int**, unsigned long, unsigned), hipDeviceSynchronize();
      extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void* = nullptr);
      extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
      __attribute__((device)) int answer();
      __attribute__((global)) void store(int* result) { *result = answer(); }
      int main() {
        int* result = nullptr;
        hipMallocManaged(&result, sizeof *result, 1);
        store<<<1, 1>>>(result);
        return hipDeviceSynchronize() != 0 ? 1 : *result;
      })");
    write("answer.cpp", "__attribute__((device)) int answer() { return 42; }");
    write("whole.cpp", "#include \"main.cpp\"\n#include \"answer.cpp\"\n");
  }

  static std::string succeed(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.errors, Not(HasSubstr("warning:")));
    return outcome.output;
  }

  /// Runs the script after `drywave env`, for gfx1100. In it, $0 is drywave.
  Outcome shell(const std::string& script) const {
    return run({"sh", "-ec", "eval \"$(\"$0\" env --arch gfx1100)\"\n" + script, installation::program()});
  }
};

TEST_F(Projects, AnOrdinaryCMakeProjectPassesItsTestsOnThreeTargets) {
  succeed(run({CMAKE_PROGRAM, "-S", harness::projectFile("examples/cmake_project"), "-B", "b", "--toolchain",
               installation::dataFile("cmake/toolchain.cmake"), "-DCMAKE_HIP_ARCHITECTURES=gfx90a;gfx942;gfx1201"}));
  succeed(run({CMAKE_PROGRAM, "--build", "b"}));
  // A libamdhip64 of the system would otherwise hide that the program has no way to drywave's.
  const std::string runtime = succeed(run({installation::libraryFile("rocm") + "/bin/hipconfig", "--runtime-library"}));
  EXPECT_THAT(succeed(run({"ldd", "b/statistics_test"})), HasSubstr(runtime));
  const auto test = [&](const char* target) {
    return drywave({"run", "--arch", target, "--require-launch", "--", CTEST_PROGRAM, "--test-dir", "b", "-j4"});
  };
  for (const char* target : {"gfx90a", "gfx942", "gfx1201"}) {
    const Outcome outcome = test(target);
    EXPECT_THAT(succeed(outcome), HasSubstr("0 tests failed out of 4")) << target;
    EXPECT_THAT(outcome.errors, HasSubstr("kernel launches in all processes: 4"));
  }
  EXPECT_THAT(test("gfx1030").output, HasSubstr("4 tests failed out of 4"));
}

TEST_F(Projects, TheEnvironmentAloneServesCMakeInAllThreeStyles) {
  write("copy.hip", "#include \"whole.cpp\"\n");
  write("CMakeLists.txt", R"(
    cmake_minimum_required(VERSION 3.21)
    project(styles CXX HIP)
    add_executable(language copy.hip)
    find_package(hip 5.0 REQUIRED)
    find_package(hiprtc REQUIRED)
    add_executable(package whole.cpp)
    target_link_libraries(package hip::device hiprtc::hiprtc)
    add_subdirectory(old))");
  write("old/old.cpp", "#include \"../whole.cpp\"\n");
  write("old/CMakeLists.txt", R"(
    list(APPEND CMAKE_MODULE_PATH $ENV{HIP_PATH}/cmake)
    find_package(HIP MODULE REQUIRED)
    set_source_files_properties(old.cpp PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
    hip_add_executable(module old.cpp HIPCC_OPTIONS -nogpuinc))");
  succeed(
      shell("CXX=amdclang++ CXXFLAGS='-nogpuinc -Wno-unused-command-line-argument' HIPFLAGS=-nogpuinc " CMAKE_PROGRAM
            " -B b; " CMAKE_PROGRAM " --build b"));
  for (const char* program : {"b/language", "b/package", "b/old/module"})
    EXPECT_EQ(drywave({"run", "--arch", "gfx1100", "--", program}).status, 42) << program;
}

TEST_F(Projects, HipccCompilesAndLinksAsAMakefileAsks) {
  write("plain.c", "int class = 1;");
  write("objects", "main.o 'the answer.o'");
  const Outcome outcome = shell(R"(
    hipcc -Werror -nogpuinc -fgpu-rdc -c main.cpp plain.c
    "$ROCM_PATH/bin/hipcc" -Werror -nogpuinc -fgpu-rdc -c answer.cpp -o 'the answer.o'
    hipcc -Werror -fgpu-rdc @objects plain.o -o program
    ./program)");
  EXPECT_EQ(outcome.status, 42) << outcome;
  EXPECT_EQ(outcome.errors, "");
}

TEST_F(Projects, DrywaveStillFindsTheRealCompilerBehindTheStandIns) {
  const std::string output = succeed(shell(R"(
    hipcc --genco --amdgpu-target=gfx90a,native -nogpuinc whole.cpp -o first.co
    "$0" compile whole.cpp --arch gfx942 -o second.co -- -nogpuinc
    "$0" inspect first.co; "$0" inspect second.co)"));
  for (const char* target : {"gfx90a", "gfx1100", "gfx942"})
    EXPECT_THAT(output, HasSubstr(target));
}

TEST_F(Projects, TheSmallProgramsAnswer) {
  EXPECT_EQ(succeed(shell("amdgpu-arch; rocm_agent_enumerator -t GPU; hipconfig --platform")), "gfx1100\ngfx1100\namd");
  EXPECT_THAT(succeed(shell("hipcc --version")), testing::ContainsRegex("^HIP version: [5-9]\\..*clang version"));
  EXPECT_THAT(shell("hipconfig --nonsense").errors, HasSubstr("hipconfig: unknown option '--nonsense'"));
  EXPECT_THAT(shell("DRYWAVE_ARCH=gfx1 amdgpu-arch").errors, HasSubstr("gfx1"));
  EXPECT_EQ(shell("hipcc absent.cpp").status, 1);
}

} // namespace
} // namespace drywave::stand_in
