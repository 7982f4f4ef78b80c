// Real SYCL programs and DPC++ itself. They take minutes, so most run only under './dev test --sycl'.
#include "harness/workspace.h"
#include "support/descriptor.h"
#include "support/text.h"
#include "support/text_file.h"
#include "toolchain/compile.h"
#include "toolchain/sycl.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <gmock/gmock.h>
#include <sys/file.h>

#include <cmath>
#include <filesystem>
#include <set>

namespace drywave {
namespace {

namespace fs = std::filesystem;
using harness::Outcome;
using harness::projectFile;
using testing::AllOf;
using testing::HasSubstr;
using Strings = std::vector<std::string>;

const Strings targets{"gfx942", "gfx950", "gfx1100"};

std::set<std::string> programNames() {
  std::set<std::string> names;
  for (const fs::path& file : fs::directory_iterator(projectFile("tests/sycl/programs")))
    if (file.extension() == ".cpp")
      names.insert(file.stem());
  return names;
}

/// DPC++ spends most of its time on SYCL's headers, so all programs go in one file. In a namespace, `main` is a
/// function like any other.
std::string sourceOfAllPrograms() {
  std::string source = "#include \"program.h\"\n", choices;
  for (const std::string& name : programNames()) {
    source += fmt::format("namespace of_{0} {{\n#include \"{0}.cpp\"\n}}\n", name);
    choices += fmt::format("name == \"{0}\" ? of_{0}::main() : ", name);
  }
  return source + "int main(int, char** words) { const std::string name = words[1]; return " + choices + "2; }\n";
}

class WithDpcpp : public testing::Test, public harness::Workspace {
protected:
  void SetUp() override {
    if (root.empty())
      GTEST_SKIP() << "'./dev test --sycl' installs DPC++ and runs this";
    setVariable("PATH", root + "/bin:" + environmentVariable("PATH").value_or(""));
    setVariable("ONEAPI_DEVICE_SELECTOR", "hip:*");
  }

  /// For every target and for the CPU. The first test to need it builds it, and the others wait.
  std::string allPrograms() const {
    setenv("DRYWAVE_CACHE_DIR", harness::testCacheFolder().c_str(), 1);
    const std::string folder = cacheFolder("sycl"), source = folder + "/programs.cpp";
    const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
    EXPECT_EQ(flock(lock.get(), LOCK_EX), 0);
    writeFile(source, sourceOfAllPrograms());
    toolchain::CompileRequest request{.sources = {source},
                                      .emit = toolchain::Emit::Executable,
                                      .optimisation = "2",
                                      .includeFolders = {projectFile("tests/sycl/programs")},
                                      .flags = {"-fsycl-targets=amdgcn-amd-amdhsa,spir64"},
                                      .sycl = true};
    for (const std::string& name : targets)
      request.targets.push_back(target::TargetId::parse(name));
    return toolchain::compileCached(toolchain::Toolchain::find(root), request).path;
  }

  std::string outputOf(const Strings& arguments, int status = 0) const {
    const Outcome outcome = drywave(arguments);
    EXPECT_EQ(outcome.status, status) << join(arguments, " ") << '\n' << outcome;
    return outcome.output;
  }

  const std::string root = environmentVariable("DRYWAVE_TEST_SYCL").value_or("");
};

/// A word such as "1.5~1e-6" is a number with a relative tolerance. All others must be equal.
void expectAgreement(std::string actual, std::string reference) {
  std::ranges::replace(actual, '\n', ' ');
  std::ranges::replace(reference, '\n', ' ');
  const Strings words = wordsOf(actual), expected = wordsOf(reference);
  ASSERT_EQ(words.size(), expected.size()) << actual << "---\n" << reference;
  for (size_t i = 0; i < words.size(); ++i) {
    if (const size_t tilde = expected[i].find('~'); tilde != std::string::npos)
      EXPECT_NEAR(std::stod(words[i]), std::stod(expected[i]),
                  std::abs(std::stod(expected[i])) * std::stod(expected[i].substr(tilde + 1)));
    else
      EXPECT_EQ(words[i], expected[i]);
  }
}

class SyclProgram : public WithDpcpp, public testing::WithParamInterface<std::string> {};

TEST_P(SyclProgram, AgreesWithTheCpuDeviceOnEachTarget) {
  const std::string program = allPrograms();
  harness::Workspace cpu;
  cpu.setVariable("ONEAPI_DEVICE_SELECTOR", "opencl:cpu");
  const Outcome reference = cpu.run({program, GetParam()});
  ASSERT_EQ(reference.status, 0) << reference;
  ASSERT_NE(reference.output, "");
  for (const std::string& target : targets) {
    SCOPED_TRACE(target);
    const Outcome outcome = drywave({"run", "--arch", target, "--devices", "2", "--", program, GetParam()});
    ASSERT_EQ(outcome.status, 0) << outcome;
    EXPECT_EQ(outcome.errors, "");
    expectAgreement(outcome.output, reference.output);
  }
}

INSTANTIATE_TEST_SUITE_P(, SyclProgram, testing::ValuesIn(programNames()), [](auto& info) { return info.param; });

using SyclCommands = WithDpcpp;

TEST_F(SyclCommands, ListsTheGpu) {
  EXPECT_THAT(outputOf({"run", "--arch", "gfx942", "--", "sycl-ls"}),
              AllOf(HasSubstr("[hip:gpu]"), HasSubstr("AMD Instinct MI300X gfx942")));
  EXPECT_THAT(
      harness::Workspace().drywave({"run", "--sycl", "--toolchain", root, "--arch", "gfx1100", "--", "sycl-ls"}).output,
      HasSubstr("gfx1100"));
}

TEST_F(SyclCommands, RunsWhatNeedsAProgramForOneTarget) {
  for (const std::string name : {"device_globals", "kernel_bundles"})
    EXPECT_NE(outputOf({"run", "--sycl", projectFile("tests/sycl/programs/one_target/" + name + ".cpp")}), "");
}

TEST_F(SyclCommands, RunsAndChecksTheExample) {
  const std::string example = projectFile("examples/heat_sycl.cpp");
  const Outcome outcome = drywave({"run", "--sycl", "--require-launch", example});
  EXPECT_EQ(outcome.status, 0) << outcome;
  EXPECT_THAT(outcome.output, HasSubstr(": correct"));
  EXPECT_THAT(outcome.errors, testing::Not(HasSubstr("warning")));
  EXPECT_THAT(drywave({"check", "--sycl", example}).errors, HasSubstr("no findings"));
}

TEST_F(SyclCommands, ReadsAProgramAndStartsItDirectly) {
  const std::string program = allPrograms();
  EXPECT_THAT(outputOf({"inspect", program, "--kernel", "Map"}),
              AllOf(HasSubstr("of_usm::Map"), HasSubstr("gfx950"), HasSubstr("gfx1100")));
  EXPECT_THAT(outputOf({"extract", program, "--arch", "gfx950", "--kernel", "Map", "-o", "out"}), HasSubstr("gfx950"));
  outputOf({"check", "--static", program, "--arch", "gfx1100"});
  setVariable("DRYWAVE_ARCH", "gfx950");
  EXPECT_EQ(run({program, "usm"}).status, 0);
}

constexpr std::string_view overrun = R"(#include <sycl/sycl.hpp>
class Twice;
int main() {
  sycl::queue queue;
  int* values = sycl::malloc_shared<int>(63, queue);
  std::fill_n(values, 63, 1);
  queue.parallel_for<Twice>(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
    values[item.get_global_id(0)] *= FACTOR;
  }).wait();
})";

TEST_F(SyclCommands, CheckNamesTheKernelAndTheLine) {
  write("overrun.cpp", overrun);
  const Outcome outcome = drywave({"check", "--sycl", "-DFACTOR=2", "overrun.cpp"});
  EXPECT_EQ(outcome.status, 86) << outcome;
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("Twice"), HasSubstr("overrun.cpp:8")));
}

TEST_F(SyclCommands, BuildsAndVerifiesARecipe) {
  write("twice.cpp", overrun);
  write("plain.s", readTextFile(projectFile("examples/squares.s")));
  write("ones.bin", std::string(256, 1));
  write("twos.bin", std::string(256, 2));
  write("drywave.toml", R"([build]
sources = ["twice.cpp", "plain.s"]
targets = ["gfx942"]
defines = ["FACTOR=2"]
sycl = true

[kernel.Twice]
max-vgprs = 32

[[case]]
name = "doubles"
kernel = "Twice"
grid = [1]
block = [64]
args = [{ inout = "values", from = "ones.bin" }]
expect.values = { file = "twos.bin" }

[[case]]
name = "doubles-with-offset"
kernel = "Twice_with_offset"
grid = [1]
block = [64]
args = [{ inout = "values", from = "ones.bin" }, { bytes = "000000000000000000000000" }]
expect.values = { file = "twos.bin" }

[[case]]
name = "squares"
kernel = "squares"
grid = [1]
block = [64]
args = [{ out = "squares", bytes = 256 }]
expect.squares = { file = "squares.bin" }
)");
  std::array<uint32_t, 64> squares{};
  for (uint32_t i = 0; i < squares.size(); ++i)
    squares[i] = i * i;
  write("squares.bin", {reinterpret_cast<const char*>(squares.data()), sizeof squares});
  const std::string candidate = split(outputOf({"build", "-o", "out"}), '\n').front();
  EXPECT_THAT(read(candidate + "/build-info.json"), HasSubstr("DPC++"));
  EXPECT_THAT(read(candidate + "/twice.s"), HasSubstr(".amdhsa_kernel _ZTS5Twice"));
  EXPECT_THAT(drywave({"build", "-o", "out"}).errors, HasSubstr("1 up to date"));
  outputOf({"verify", "out"});
}

// The rest needs no DPC++.

TEST(SyclWithoutDpcpp, SaysHowToGetACompiler) {
  if (toolchain::SyclCompiler::in("/opt/intel/oneapi"))
    GTEST_SKIP() << "oneAPI is installed where it is always found";
  harness::Workspace workspace;
  workspace.setVariable("PATH", workspace.path("nothing"));
  workspace.write("a.cpp", "int main() {}");
  workspace.write("drywave.toml", "[build]\nsources = ['a.cpp']\ntargets = ['gfx942']\nsycl = true\n");
  for (const Strings& arguments : {Strings{"compile", "--sycl", "a.cpp", "-o", "a"},
                                   {"run", "--sycl", "a.cpp"},
                                   {"run", "--sycl", "--", "sycl-ls"},
                                   {"build", "-o", "out"}}) {
    const Outcome outcome = workspace.drywave(arguments);
    EXPECT_EQ(outcome.status, 2) << outcome;
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr("needs the DPC++ compiler"), HasSubstr("micromamba create")));
  }
}

TEST(SyclWithoutDpcpp, RefusesWhatDpcppCannotDo) {
  const harness::Workspace workspace;
  workspace.write("a.cpp", "");
  workspace.write("b.cl", "");
  const auto refusal = [&](Strings arguments, int status) {
    arguments.insert(arguments.begin(), {"compile", "--sycl", "--arch", "gfx1100", "-o", "out", "a.cpp"});
    const Outcome outcome = workspace.drywave(arguments);
    EXPECT_EQ(outcome.status, status) << outcome;
    return outcome.errors;
  };
  EXPECT_THAT(refusal({"b.cl"}, 2), HasSubstr("b.cl is not SYCL"));
  EXPECT_THAT(refusal({"--", "-mwavefrontsize64"}, 87), HasSubstr("DPC++ ignores -mwavefrontsize64"));
  EXPECT_THAT(refusal({"a.cpp", "--emit", "object"}, 87), HasSubstr("one SYCL source at a time"));
}

TEST(SyclWithoutDpcpp, InspectsTheSectionThatDpcppWrites) {
  const harness::Workspace workspace;
  workspace.write("k.hip", R"(#define KERNEL extern "C" __attribute__((global)) void
KERNEL _ZTSN4heat6SpreadE() {}
KERNEL _ZTSN4heat6SpreadE_with_offset() {})");
  workspace.drywave({"compile", "k.hip", "--emit", "bundle", "-o", "image", "--", "-nogpuinc", "-nogpulib"});
  workspace.write("host.s", ".section \"__CLANG_OFFLOAD_BUNDLE__sycl-amdgcn\", \"a\"\n"
                            ".incbin \"image\"\n.p2align 4\n.incbin \"image\"\n");
  ASSERT_EQ(workspace.run({DRYWAVE_HOST_COMPILER, "-c", "host.s"}).status, 0);
  EXPECT_THAT(
      workspace.drywave({"inspect", "host.o"}).output,
      AllOf(HasSubstr("  heat::Spread\n"), HasSubstr("  heat::Spread_with_offset\n"), HasSubstr("in 2 bundles")));
  EXPECT_EQ(workspace.drywave({"launch", "host.o", "--kernel", "Spread", "--grid", "1", "--block", "1"}).status, 0);
}

} // namespace
} // namespace drywave
