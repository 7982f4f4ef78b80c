#include "harness/workspace.h"

#include <gmock/gmock.h>

#include <filesystem>

namespace drywave {
namespace {

using harness::Outcome;
using harness::projectFile;
using testing::HasSubstr;

struct Build {
  std::string example, target;
  std::string level = "3";
  bool wave64 = false;
};

void PrintTo(const Build& build, std::ostream* stream) { *stream << build.example << " on " << build.target; }

/// The HIP files of a folder of the examples, or the one file of that name.
std::vector<std::string> sourcesOf(const std::string& example) {
  const std::string path = projectFile("examples/" + example);
  if (!isFolder(path))
    return {path + ".hip"};
  std::vector<std::string> sources;
  for (const auto& entry : std::filesystem::directory_iterator(path))
    if (entry.path().extension() == ".hip")
      sources.push_back(entry.path());
  return sources;
}

bool isProgram(const std::filesystem::directory_entry& entry) {
  if (!entry.is_directory())
    return entry.path().extension() == ".hip";
  // A folder with a recipe or a CMake project is built in its own way.
  return !isFile(entry.path() / "drywave.toml") && !isFile(entry.path() / "CMakeLists.txt") &&
         !sourcesOf(entry.path().stem()).empty();
}

std::vector<Build> eachExampleOn(std::initializer_list<const char*> targets) {
  std::vector<Build> builds;
  for (const auto& entry : std::filesystem::directory_iterator(projectFile("examples")))
    if (isProgram(entry))
      for (const char* target : targets)
        builds.push_back({entry.path().stem(), target});
  return builds;
}

std::vector<Build> allBuilds() {
  std::vector<Build> builds = eachExampleOn({"gfx942", "gfx1100"});
  builds.insert(builds.end(), {{"matmul_naive", "gfx942", "0"},
                               {"scan", "gfx1100", "0"},
                               {"virtual_calls", "gfx1201", "0"},
                               {"virtual_calls", "gfx90a"},
                               {"private_arrays", "gfx1030"},
                               {"matmul_matrix_cores", "gfx950"},
                               {"matmul_matrix_cores", "gfx1201"},
                               {"reduction", "gfx1100", "3", true}});
  return builds;
}

class Example : public testing::TestWithParam<Build> {
protected:
  std::vector<std::string> command(const char* engine) const {
    const Build& build = GetParam();
    std::vector<std::string> arguments{"run", "--engine", engine, "--arch", build.target, "--report", "report.json"};
    if (build.wave64) {
      arguments.insert(arguments.end(), {"--", "./program"});
      return arguments;
    }
    arguments.push_back("-O" + build.level);
    for (const std::string& source : sourcesOf(build.example))
      arguments.push_back(source);
    return arguments;
  }

  harness::Workspace workspace;
};

TEST_P(Example, PassesOnBothEngines) {
  if (const Build& build = GetParam(); build.wave64) {
    const Outcome compiled = workspace.drywave({"compile", sourcesOf(build.example).front(), "--arch", build.target,
                                                "--emit", "exe", "-o", "program", "--", "-mwavefrontsize64"});
    ASSERT_EQ(compiled.status, 0) << compiled;
  }
  for (const auto& [engine, unused] : {std::pair{"interp", "compiledRuns"}, {"jit", "interpretedRuns"}}) {
    const Outcome outcome = workspace.drywave(command(engine));
    ASSERT_EQ(outcome.status, 0) << engine << ": " << outcome;
    EXPECT_THAT(outcome.output, testing::EndsWith(": correct\n"));
    EXPECT_EQ(outcome.errors, "");
    EXPECT_THAT(workspace.read("report.json"), HasSubstr(std::string(unused) + "\": 0,"));
  }
}

class CudaExample : public Example {};

TEST_P(CudaExample, PassesOnAnNvidiaGpu) {
  if (const Outcome probe = workspace.drywave({"run", "--engine", "cuda", "--", "true"}); probe.status == 87)
    GTEST_SKIP() << probe.errors;
  const Outcome outcome = workspace.drywave(command("cuda"));
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.output, testing::EndsWith(": correct\n"));
  EXPECT_EQ(outcome.errors, "");
  EXPECT_THAT(workspace.read("report.json"), Not(HasSubstr("cudaLaunches\": 0,")));
}

class TranslatedExample : public Example {};

TEST_P(TranslatedExample, PassesOnAnotherTarget) {
  const Build& build = GetParam();
  std::vector<std::string> compile = sourcesOf(build.example);
  compile.insert(compile.begin(), {"compile", "--arch", build.target, "--emit", "exe", "-o", "program"});
  const Outcome compiled = workspace.drywave(compile);
  ASSERT_EQ(compiled.status, 0) << compiled;
  for (const char* target : build.target == "gfx950" ? std::vector{"gfx942"} : std::vector{"gfx1100", "gfx1201"}) {
    const Outcome outcome = workspace.drywave({"run", "--arch", target, "--translate", "--", "./program"});
    EXPECT_EQ(outcome.status, 0) << target << ": " << outcome;
    EXPECT_THAT(outcome.output, testing::EndsWith(": correct\n"));
  }
}

std::string nameOf(const testing::TestParamInfo<Build>& info) {
  const Build& build = info.param;
  return build.example + '_' + build.target + "_O" + build.level + (build.wave64 ? "_wave64" : "");
}

INSTANTIATE_TEST_SUITE_P(, Example, testing::ValuesIn(allBuilds()), nameOf);
INSTANTIATE_TEST_SUITE_P(, TranslatedExample, testing::ValuesIn(eachExampleOn({"gfx942", "gfx950"})), nameOf);
INSTANTIATE_TEST_SUITE_P(, CudaExample, testing::ValuesIn(eachExampleOn({"gfx942", "gfx950", "gfx1100", "gfx1201"})),
                         nameOf);

template <typename T>
std::string bytesOf(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

TEST(LaunchExample, Saxpy) {
  const harness::Workspace workspace;
  workspace.write("x.bin", bytesOf<float>({1, 2, 3}));
  workspace.write("y.bin", bytesOf<float>({10, 20, 30, 40}));
  const Outcome outcome =
      workspace.drywave({"launch", projectFile("examples/saxpy.cl"), "--grid", "4", "--block", "256", "--arg", "f32:2",
                         "--arg", "in:x.bin", "--arg", "inout:y.bin:result.bin", "--arg", "u32:3"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  EXPECT_EQ(workspace.read("result.bin"), bytesOf<float>({12, 24, 36, 40}));
}

TEST(LaunchExample, Squares) {
  const harness::Workspace workspace;
  const Outcome outcome = workspace.drywave(
      {"launch", projectFile("examples/squares.s"), "--grid", "2", "--block", "64", "--arg", "out:squares.bin:512"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  std::vector<uint32_t> squares(128);
  for (uint32_t i = 0; i < squares.size(); ++i)
    squares[i] = i * i;
  EXPECT_EQ(workspace.read("squares.bin"), bytesOf(squares));
}

} // namespace
} // namespace drywave
