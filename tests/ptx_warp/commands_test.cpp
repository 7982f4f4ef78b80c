// From a vendor's library and a kernel's name to a verified candidate.
#include "harness/fatbin.h"
#include "kernels.h"
#include "support/checksum.h"
#include "support/text.h"

namespace drywave::test {
namespace {

using harness::fatbinOf;
using harness::Outcome;

/// Its kernel `fill` stores the value. The other is too new, which matters only to those who ask for it.
std::string ptxStoring(unsigned value) {
  return std::string(ptxHeader) + ptxKernel("fill", fmt::format("mov.u32 %result, {};", value)) +
         ptxKernel("newer", "wgmma.fence.sync.aligned;");
}

std::string hipStoring(unsigned value) {
  return fmt::format("extern \"C\" __attribute__((global)) void fill(int*, int* out) {{ *out = {}; }}", value);
}

class PtxCommands : public testing::Test, public harness::Workspace {
protected:
  PtxCommands() {
    EXPECT_EQ(harness::embed(*this, "vendor.dll", fatbinOf(ptxStoring(7)) + fatbinOf(otherPtx)).status, 0);
    write("both.fatbin", fatbinOf(ptxStoring(8), 75) + fatbinOf(ptxStoring(9)));
  }

  Outcome expect(int status, const std::string& command, std::string_view message = "") const {
    Outcome outcome = drywave(split(command, ' '));
    EXPECT_EQ(outcome.status, status) << command << '\n' << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr(message)) << command;
    return outcome;
  }

  int storedBy(const std::string& file) const {
    expect(0, "launch " + file + " --arch gfx1100 --grid 1 --block 1 --arg null --arg out:stored:4");
    return read("stored").front();
  }

  void writeRecipe(std::string_view rest) const {
    write("drywave.toml", fmt::format("[build]\ntargets = ['gfx1100']\nheader-free = true\n{}", rest));
  }

  std::vector<std::string> build() const { return split(expect(0, "build -o out").output, '\n'); }

  static std::string row(std::string_view kernel, const std::string& ptx) {
    return fmt::format("{} {}\n", kernel, fnv1aOf(asBytes(ptx)));
  }

  const std::string otherPtx = std::string(ptxHeader) + ptxKernel("_ZN5image4copyEPiS0_", "");
  const std::string heading = "# drywave source manifest, version 1: KERNEL FNV-1a-64 of its PTX module\n";
};

TEST_F(PtxCommands, CompileTakesOneKernelOfALibrary) {
  expect(0, "compile vendor.dll --kernel fill --arch gfx1100 -o fill.hsaco");
  EXPECT_EQ(storedBy("fill.hsaco"), 7);
  expect(0, "compile vendor.dll --kernel copy --emit hip -o copy.hip");
  EXPECT_THAT(read("copy.hip"), HasSubstr("_ZN5image4copyEPiS0_"));

  expect(87, "compile vendor.dll --kernel newer -o x", "vendor.dll(module 1):8: wgmma");
  expect(2, "compile vendor.dll --kernel filll -o x", "did you mean fill?");
  expect(2, "compile vendor.dll -o x", "name a kernel");
  expect(2, "compile both.fatbin --kernel fill -o x", "module 2 (PTX for sm_89): fill");
  write("fill.hip", hipStoring(1));
  expect(2, "compile fill.hip --kernel fill -o x", "only be chosen if one source is PTX");
  write("cubin.fatbin", readTextFile(harness::projectFile("tests/inspect/fatbins/lz4.fatbin")));
  expect(87, "compile cubin.fatbin --kernel scale --module 1 -o x", "only there as NVIDIA's machine code");
}

TEST_F(PtxCommands, LaunchTakesPtxAndLibraries) {
  write("fill.ptx", ptxStoring(5));
  EXPECT_EQ(storedBy("fill.ptx --kernel fill"), 5);
  EXPECT_EQ(storedBy("both.fatbin --kernel fill --module 1"), 8);
  EXPECT_EQ(storedBy("both.fatbin --kernel fill --module 2"), 9);
  expect(2, "launch fill.ptx --kernel absent --grid 1 --block 1", "there is no kernel 'absent'");
}

TEST_F(PtxCommands, RecipesWriteASourceManifest) {
  write("copy.ptx", otherPtx + std::string(3, '\0'));
  writeRecipe("sources = ['*.ptx']\n[[module]]\nsource = 'vendor.dll'\nkernel = 'fill'\n");
  const std::string candidate = build().front();
  EXPECT_EQ(read(candidate + "/source-manifest.txt"),
            heading + row("_ZN5image4copyEPiS0_", otherPtx) + row("fill", ptxStoring(7)));
  EXPECT_THAT(read(candidate + "/build-info.json"), HasSubstr("\"name\": \"source-manifest.txt\""));
  EXPECT_EQ(storedBy(candidate + "/vendor.hsaco"), 7);
}

TEST_F(PtxCommands, RecipesCapTheRegistersOfPtx) {
  std::string body = ".reg .b32 %v<60>;";
  for (const char* step : {"ld.volatile.global.u32 %v{0}, [%in];", "st.volatile.global.u32 [%in], %v{0};"})
    for (unsigned i = 0; i < 60; ++i)
      body += fmt::format(fmt::runtime(step), i);
  write("wide.ptx", std::string(ptxHeader) + ptxKernel("wide", body));
  writeRecipe("sources = ['wide.ptx']\n[kernel.wide]\nmax-vgprs = 48\n");
  const std::string info = read(build().front() + "/build-info.json");
  EXPECT_THAT(info, HasSubstr("\"vgprs\": 48"));
  EXPECT_THAT(info, testing::Not(HasSubstr("\"spills\": 0")));
}

TEST_F(PtxCommands, TheOriginalIsTheControlOfItsReplacement) {
  write("fill.hip", hipStoring(7) + "\n");
  writeRecipe("source-manifest = 'rows.txt'\n"
              "[[module]]\nsource = 'fill.hip'\nkernel = 'fill'\noriginal = ['vendor.dll', 'both.fatbin']\n"
              "[axis.code]\nptx = { use-original = true }\nedited = {}\n"
              "[[case]]\nname = 'one'\nkernel = 'fill'\ngrid = [1]\nblock = [1]\n"
              "args = [{ u64 = 0 }, { out = 'stored', bytes = 4 }]\n");
  const std::vector<std::string> candidates = build();
  const std::set rows{row("fill", ptxStoring(7)), row("fill", ptxStoring(8)), row("fill", ptxStoring(9))};
  EXPECT_EQ(read(candidates[1] + "/rows.txt"), heading + join(std::vector(rows.begin(), rows.end()), ""));
  EXPECT_THAT(read(candidates[0] + "/build-info.json"), HasSubstr("\"source\": \"vendor.dll\""));
  expect(0, "verify out");

  write("fill.hip", hipStoring(6));
  build();
  expect(1, "verify out");
}

TEST_F(PtxCommands, MistakesAboutOriginalsAreNamed) {
  write("fill.hip", hipStoring(7));
  write("other.ptx", otherPtx);
  const std::string module = "[[module]]\nsource = 'fill.hip'\n";
  writeRecipe(module + "original = 'other.ptx'\n");
  expect(1, "build -o out", "no PTX in other.ptx defines a kernel with the same symbol");
  writeRecipe(module + "original = 'fill.hip'\n");
  expect(2, "build -o out", "neither PTX nor a library");
  writeRecipe(module + "use-original = true\n");
  expect(2, "build -o out", "no [[module]] has an 'original'");
  writeRecipe(module + "ptx-module = 1\n");
  expect(2, "build -o out", "holds no PTX");
  writeRecipe(module + "original = 'vendor.dll'\ncapabilities = ['source-manifest.txt']\n");
  expect(2, "build -o out", "cannot be both");
}

} // namespace
} // namespace drywave::test
