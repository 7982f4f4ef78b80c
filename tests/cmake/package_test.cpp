// Configures, builds, tests and installs small projects that use the CMake package.
#include "harness/workspace.h"
#include "support/installation.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace drywave::test {
namespace {

namespace fs = std::filesystem;
using Arguments = std::vector<std::string>;
using harness::Outcome;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

class Package : public testing::Test, public harness::Workspace {
protected:
  Package() {
    write("my project/include/step.h", "#define STEP 1\n");
    write("my project/add.hip", R"(#include "step.h"
      extern "C" __attribute__((global)) void add(int* data) { *data += STEP; })");
    write("my project/launch.sh", R"(exec "$1" launch "$DRYWAVE_KERNEL_DIR/$2" --grid 1 --block 1 --arg out:result:4)");
  }

  /// In `body`, ${add} stands for the arguments that build add.hip, and ${launch} for a command that runs a kernel.
  Outcome configure(const std::string& body, const Arguments& options = {}, const std::string& languages = "NONE") {
    write("my project/CMakeLists.txt", "cmake_minimum_required(VERSION 3.21)\nproject(user " + languages + R"()
      find_package(drywave 0.1 REQUIRED)
      enable_testing()
      set(add SOURCES add.hip INCLUDE_DIRECTORIES include OPTIONS -nogpuinc -nogpulib)
      set(launch sh ${PROJECT_SOURCE_DIR}/launch.sh ${DRYWAVE_EXECUTABLE})
      )" + body + "\n");
    Arguments command{CMAKE_PROGRAM, "-S", "my project", "-B", "b", "-G", generator, "-DCMAKE_PREFIX_PATH=" + prefix};
    command.insert(command.end(), options.begin(), options.end());
    return run(command);
  }

  static std::string succeed(const Outcome& outcome) {
    EXPECT_EQ(outcome.status, 0) << outcome;
    EXPECT_THAT(outcome.errors, Not(HasSubstr("Warning")));
    return outcome.output;
  }

  /// With CMake's line breaks undone.
  std::string complaintAbout(const std::string& body, const Arguments& options = {}) {
    Outcome outcome = configure(body, options);
    EXPECT_NE(outcome.status, 0) << outcome;
    for (size_t at = 0; (at = outcome.errors.find("\n  ", at)) != std::string::npos;)
      outcome.errors.replace(at, 3, " ");
    return outcome.errors;
  }

  std::string build() const { return succeed(run({CMAKE_PROGRAM, "--build", "b"})); }
  std::string ctest() const { return succeed(run({CTEST_PROGRAM, "--test-dir", "b", "--output-on-failure"})); }
  std::string inspect(const std::string& file) const { return succeed(drywave({"inspect", "b/kernels/" + file})); }

  /// A toolchain whose compiler is too old for gfx1250.
  std::string olderToolchain() const {
    createFolder(path("older/bin"));
    writeFile(path("older/bin/clang"), asBytes(R"(#!/bin/sh
      case "$*" in *print-supported-cpus*) clang-22 "$@" 2>&1 | grep -v gfx1250 ;; *) exec clang-22 "$@" ;; esac
      )"),
              FileMode::Executable);
    return "-DDRYWAVE_TOOLCHAIN=" + path("older");
  }

  std::string prefix = installation::root();
  std::string generator = "Ninja";
};

TEST_F(Package, BuildsEveryKindOfOutput) {
  succeed(configure(R"(
    drywave_add_kernel(one ${add} TARGETS GFX942 DEFINITIONS add=renamed)
    drywave_add_kernel(both ${add} TARGETS gfx90a:xnack- gfx1100)
    drywave_add_kernel(each ${add} TARGETS gfx90a:xnack- gfx1100 EMIT code-object OUTPUT_NAME raw/add)
    drywave_add_kernel(text ${add} TARGETS gfx1201 EMIT asm)
    drywave_add_asm_kernel(again SOURCES ${DRYWAVE_KERNEL_DIR}/text.s TARGETS gfx1201 DEPENDS text)
    drywave_add_asm_kernel(matmul SOURCES ")" +
                    harness::projectFile("tests/fixtures/matmul.gfx950.s") + "\")"));
  build();
  EXPECT_THAT(inspect("one.hsaco"), ContainsRegex("^gfx942: .*renamed"));
  EXPECT_THAT(inspect("both.bundle"), ContainsRegex("^gfx90a:xnack-: .*\ngfx1100: "));
  EXPECT_THAT(inspect("raw/add.gfx90a_xnack-.hsaco"), ContainsRegex("^gfx90a:xnack-: "));
  EXPECT_THAT(inspect("raw/add.gfx1100.hsaco"), ContainsRegex("^gfx1100: "));
  EXPECT_THAT(inspect("again.hsaco"), ContainsRegex("^gfx1201: .*add"));
  EXPECT_THAT(inspect("matmul.hsaco"), ContainsRegex("^gfx950: .*matmul"));
}

TEST_F(Package, RebuildsWhenAHeaderChanges) {
  for (const char* name : {"Ninja", "Unix Makefiles"}) {
    generator = name;
    fs::remove_all(path("b"));
    write("my project/include/step.h", "#define STEP 1\n");
    succeed(configure("drywave_add_kernel(add ${add} TARGETS gfx942)\n"
                      "drywave_add_test(adds COMMAND ${launch} add.hsaco KERNELS add DIRECT)"));
    EXPECT_THAT(build(), HasSubstr("Building add.hsaco"));
    EXPECT_THAT(build(), Not(HasSubstr("Building add.hsaco")));
    write("my project/include/step.h", "#define STEP 0x64636261\n");
    EXPECT_THAT(build(), HasSubstr("Building add.hsaco"));
    ctest();
    EXPECT_EQ(read("b/result"), "abcd") << name;
  }
}

TEST_F(Package, AProbeKeepsFunctionsThatNothingCalls) {
  write("my project/probe.hip", R"(extern "C" __attribute__((device)) int square(int x) { return x * x; }
                                   extern "C" __attribute__((device)) int cube(int x) { return x * x * x; })");
  const std::string probe = " SOURCES probe.hip TARGETS gfx1100 OPTIONS -nogpuinc -nogpulib)\n";
  succeed(configure("drywave_add_probe(all_of_them" + probe + "drywave_add_probe(lone FUNCTION cube" + probe));
  build();
  EXPECT_THAT(inspect("all_of_them.hsaco"), ContainsRegex("Function square.*Function cube"));
  EXPECT_THAT(inspect("lone.hsaco"), testing::AllOf(HasSubstr("Function cube"), Not(HasSubstr("square"))));

  succeed(configure("drywave_add_probe(lone FUNCTION missing" + probe));
  EXPECT_THAT(run({CMAKE_PROGRAM, "--build", "b"}).output, ContainsRegex("missing.*not defined"));
}

TEST_F(Package, AHostObjectLinksAndRunsOnEachTarget) {
  write("my project/vector_add.hip", R"(#include <hip/hip_runtime.h>
    __global__ void width(int* result) { *result = warpSize; }
    extern "C" int waveSize() {
      int* result = nullptr;
      if (hipMallocManaged(&result, sizeof(int)) != hipSuccess) return -1;
      width<<<1, 1>>>(result);
      return hipDeviceSynchronize() == hipSuccess ? *result : -1;
    })");
  write("my project/main.cpp", R"(extern "C" int waveSize(), printf(const char*, ...);
                                  int main() { printf("waves of %d\n", waveSize()); })");
  succeed(configure(R"(
    drywave_add_kernel(vector_add SOURCES vector_add.hip TARGETS gfx90a gfx1100 OUTPUT_NAME add EMIT object)
    add_executable(app main.cpp)
    target_link_libraries(app PRIVATE vector_add::object drywave::hip)
    drywave_add_test(NAME app COMMAND app KERNELS vector_add TARGETS gfx90a gfx1100)
    set_tests_properties(app.gfx90a PROPERTIES PASS_REGULAR_EXPRESSION "waves of 64")
    set_tests_properties(app.gfx1100 PROPERTIES PASS_REGULAR_EXPRESSION "waves of 32"))",
                    {"-DCMAKE_CXX_COMPILER=clang++-22"}, "CXX"));
  succeed(run({CMAKE_PROGRAM, "--build", "b", "--target", "app"}));
  EXPECT_TRUE(has("b/kernels/add.o"));
  EXPECT_THAT(ctest(), HasSubstr("0 tests failed out of 2"));
}

TEST_F(Package, ATargetThatTheCompilerLacksIsAnErrorOrAVisibleSkip) {
  EXPECT_THAT(complaintAbout("drywave_add_kernel(add ${add} TARGETS gfx942 gfx1250)", {olderToolchain()}),
              HasSubstr("drywave_add_kernel(add): the compiler lacks the target gfx1250"));
  EXPECT_THAT(succeed(configure(R"(
    drywave_add_kernel(add ${add} TARGETS gfx942 OPTIONAL_TARGETS gfx1250)
    drywave_add_kernel(newest ${add} TARGETS gfx1250 OPTIONAL)
    drywave_add_test(add COMMAND ${launch} add.bundle KERNELS add TARGETS gfx942 gfx1250)
    drywave_add_test(newest COMMAND ${launch} newest.hsaco KERNELS newest))")),
              HasSubstr("drywave_add_kernel(newest): skipping gfx1250"));
  build();
  EXPECT_THAT(ctest(), ContainsRegex("add.gfx942 [. ]*Passed.*add.gfx1250 [.*]*Skipped.*newest [.*]*Skipped"));
}

TEST_F(Package, WithoutKernelsItConfiguresAndSkipsTheTests) {
  createFolder(path("empty"));
  for (const std::string& option : Arguments{"-DDRYWAVE_SKIP_KERNELS=ON", "-DDRYWAVE_TOOLCHAIN=" + path("empty")}) {
    fs::remove_all(path("b"));
    EXPECT_THAT(succeed(configure(R"(
      drywave_add_kernel(add ${add} TARGETS gfx942)
      drywave_add_test(adds COMMAND ${launch} add.hsaco KERNELS add)
      drywave_install_kernels(DESTINATION kernels)
      drywave_target_supported(gfx942 supported)
      message(STATUS "[${DRYWAVE_KERNELS_AVAILABLE} ${supported} ${DRYWAVE_TARGETS}]"))",
                                  {option})),
                ContainsRegex("kernels and their tests are skipped: .*\\[FALSE FALSE \\]"));
    build();
    EXPECT_THAT(ctest(), HasSubstr("adds (Skipped)"));
    succeed(run({CMAKE_PROGRAM, "--install", "b", "--prefix", "installed"}));
    EXPECT_FALSE(isFolder(path("b/kernels")));
  }
}

TEST_F(Package, BuildsTestsAndInstallsAProgram) {
  write("my project/main.hip", R"(
    struct dim3 { unsigned x = 1, y = 1, z = 1; };
    extern "C" int hipMallocManaged(int**, unsigned long, unsigned), hipDeviceSynchronize();
    extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, void*);
    extern "C" const char* zlibVersion();
    #include "add.hip"
    int main() {
      int* data = nullptr;
      void* arguments[] = {&data};
      hipMallocManaged(&data, sizeof *data, 1);
      *data = *zlibVersion() - '1';
      return hipLaunchKernel((void*)add, {}, {}, arguments, 0, nullptr) || hipDeviceSynchronize() || *data != 1;
    })");
  succeed(configure(R"(
    drywave_add_kernel(app SOURCES main.hip INCLUDE_DIRECTORIES include OPTIONS -nogpuinc -nogpulib LIBRARIES z
                       TARGETS gfx90a gfx1201 EMIT exe)
    drywave_add_test(runs COMMAND app TARGETS gfx90a gfx1201)
    drywave_add_test(direct COMMAND app DIRECT)
    drywave_add_test(foreign COMMAND app TARGETS gfx942 PROPERTIES WILL_FAIL ON)
    drywave_install_kernels(DESTINATION bin))"));
  build();
  EXPECT_THAT(ctest(), HasSubstr("0 tests failed out of 4"));
  EXPECT_THAT(build(), HasSubstr("no work to do"));
  succeed(run({CMAKE_PROGRAM, "--install", "b", "--prefix", path("user")}));
  succeed(drywave({"run", "--arch", "gfx1201", "--", "user/bin/app"}));
}

TEST_F(Package, SaysWhatIsAvailableInEveryFolder) {
  write("my project/inner/CMakeLists.txt", "find_package(drywave REQUIRED)\n");
  prefix.clear();
  const std::string output = succeed(configure(R"(
    add_subdirectory(inner)
    foreach(target GFX942 gfx90a:sramecc+:xnack- gfx11-generic gfx906 gfx1100:xnack+ gfx90a:xnack gfx90a:xnack+:xnack-)
      drywave_target_supported(${target} supported)
      string(APPEND answers " ${supported}")
    endforeach()
    message(STATUS "${DRYWAVE_KERNELS_AVAILABLE}:${answers} ${DRYWAVE_KERNEL_DIR} ${DRYWAVE_COMPILER}"))",
                                               {"-Ddrywave_DIR=" + installation::root()}));
  EXPECT_THAT(output, ContainsRegex("TRUE: TRUE TRUE TRUE FALSE FALSE FALSE FALSE /.*/b/kernels /.*clang"));
}

TEST_F(Package, NamesMistakesInItsArguments) {
  const std::pair<std::string, std::string> mistakes[]{
      {"drywave_add_kernel(add TARGETS gfx942)", "SOURCES is missing"},
      {"drywave_add_kernel(add ${add})", "TARGETS is missing"},
      {"drywave_add_kernel(add SOURCE add.hip TARGETS gfx942)", "unexpected argument 'SOURCE'"},
      {"drywave_add_kernel(add ${add} TARGETS gfx942 EMIT elf)", "EMIT is 'elf'"},
      {"drywave_add_kernel(add ${add} TARGETS gfx942 GFX942)", "GFX942 is given twice"},
      {"drywave_add_asm_kernel(add ${add} TARGETS gfx942)", "is not assembly"},
      {"drywave_add_test(adds COMMAND true KERNELS add)", "no kernel 'add'"},
      {"drywave_add_kernel(a ${add} TARGETS gfx942)\ndrywave_add_kernel(b ${add} TARGETS gfx950 OUTPUT_NAME a)",
       "another kernel already makes"},
  };
  for (const auto& [body, message] : mistakes)
    EXPECT_THAT(complaintAbout(body), HasSubstr(message));
}

TEST_F(Package, WorksWhenInstalledAndMovedAndSoDoInstalledKernels) {
  succeed(run({CMAKE_PROGRAM, "--install", installation::root(), "--prefix", path("first")}));
  prefix = path("moved here");
  fs::rename(path("first"), prefix);
  succeed(configure("drywave_add_kernel(add ${add} TARGETS gfx942 OUTPUT_NAME sums/add)\n"
                    "drywave_install_kernels(DESTINATION share/kernels)"));
  build();
  EXPECT_THAT(read("b/build.ninja"), Not(HasSubstr(installation::root())));
  succeed(run({CMAKE_PROGRAM, "--install", "b", "--prefix", path("user")}));
  fs::remove_all(path("b"));

  setVariable("DRYWAVE_KERNEL_DIR", path("user/share/kernels"));
  succeed(run({"sh", "my project/launch.sh", prefix + "/bin/drywave", "sums/add.hsaco"}));
  EXPECT_EQ(read("result"), std::string("\1\0\0\0", 4));
}

} // namespace
} // namespace drywave::test
