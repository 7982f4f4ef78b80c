// NVIDIA's fatbins, in every kind of file, whole and damaged.
#include "fixture.h"
#include "harness/errors.h"
#include "harness/fatbin.h"
#include "object/fatbin.h"
#include "object/ptx_outline.h"

namespace drywave::test {
namespace {

using harness::fatbinOf;

std::string packedByNvidia(const std::string& name) {
  return readTextFile(harness::projectFile("tests/inspect/fatbins/" + name + ".fatbin"));
}

std::string ptxWith(const std::string& kernel, const std::string& target = "sm_89") {
  return ".version 9.0\n.target " + target + "\n.address_size 64\n.visible .entry " + kernel + "()\n{\nret;\n}\n";
}

class Fatbins : public Files {
protected:
  void embed(const std::string& name, const std::string& bytes, const std::string& section = ".nv_fatbin") const {
    const Outcome outcome = harness::embed(*this, name, bytes, section);
    ASSERT_EQ(outcome.status, 0) << outcome;
  }
};

TEST_F(Fatbins, BothCompressionsGiveWhatNvccWrote) {
  for (const std::string method : {"lz4", "zstd"}) {
    write(method + ".fatbin", packedByNvidia(method));
    const json objects = report({"inspect", method + ".fatbin"})["objects"];
    EXPECT_EQ(column(objects, "form"), json::array({"cubin", "ptx"}));
    EXPECT_EQ(column(objects, "target"), json::array({"sm_89", "sm_89"}));
    EXPECT_EQ(column(objects, "compression"), json::array({method, method}));
    EXPECT_EQ(named(objects[0]["kernels"], "fill")["demangled"], "image::fill(int*, int)");
    EXPECT_EQ(column(objects[1]["kernels"], "name"), json::array({"scale", "_ZN5image4fillEPii"}));
    EXPECT_EQ(text({"extract", method + ".fatbin", "-o", "out", "--kernel", "fill"}),
              "out/" + method + "-1.sm_89.ptx\n");
  }
  EXPECT_EQ(read("out/lz4-1.sm_89.ptx"), read("out/zstd-1.sm_89.ptx"));
  EXPECT_THAT(read("out/lz4-1.sm_89.ptx"), HasSubstr(".visible .entry scale("));
  EXPECT_THAT(read("out/lz4-1.sm_89.ptx"), testing::EndsWith("\n"));
}

TEST_F(Fatbins, AreFoundInEveryKindOfFile) {
  const std::string both = fatbinOf(ptxWith("first")) + fatbinOf(ptxWith("second"));
  // A loader has the signature among its constants, with no fatbin behind it.
  const std::string decoy = both.substr(0, 8) + std::string(8, '\xff');
  embed("a.o", both);
  embed("a.dll", both);
  embed("constants.dll", decoy + both, ".rdata");
  write("blob", "odd" + decoy + both + "end");
  mustRun({"ld.lld-22", "-shared", "a.o", "-o", "a.so"});
  mustRun({"llvm-ar-22", "rc", "a.a", "a.o"});
  for (const char* file : {"a.o", "a.so", "a.a", "a.dll", "constants.dll", "blob"}) {
    const json objects = report({"inspect", file})["objects"];
    ASSERT_EQ(column(objects, "bundle"), json::array({1, 2})) << file;
    EXPECT_EQ(objects[1]["kernels"][0]["name"], "second") << file;
  }
  EXPECT_EQ(text({"extract", "a.a", "-o", "out"}), "out/a-1.a.sm_89.ptx\nout/a-2.a.sm_89.ptx\n");
  EXPECT_EQ(read("out/a-2.a.sm_89.ptx"), ptxWith("second"));
  EXPECT_THAT(text({"inspect", "out/a-2.a.sm_89.ptx", "--isa"}), HasSubstr("  second\n      .version 9.0\n"));
  EXPECT_THAT(text({"inspect", "a.dll", "--arch", "gfx942"}, 1), HasSubstr("NVIDIA's code"));
  EXPECT_THAT(complaint({"diff", "a.so", "a.so"}), HasSubstr("only NVIDIA's code"));
}

TEST_F(Fatbins, FollowTheCodeObjectsOfALibraryThatHasBoth) {
  embed("nvidia.o", fatbinOf(ptxWith("foreign")));
  compile("amd.o", "gfx942", {"--emit", "object", "--", "-fPIC"});
  mustRun({"ld.lld-22", "-shared", "nvidia.o", "amd.o", "-o", "both.so"});
  EXPECT_EQ(column(report({"inspect", "both.so"})["objects"], "target"), json::array({"gfx942", "sm_89"}));
  EXPECT_EQ(text({"extract", "both.so", "-o", "out", "--kernel", "scale"}), "out/both-1.gfx942.hsaco\n");
  EXPECT_EQ(text({"extract", "both.so", "-o", "out", "--kernel", "foreign"}), "out/both-2.sm_89.ptx\n");
}

TEST_F(Fatbins, AKernelSelectsOneModuleOrListsTheChoices) {
  write("a", fatbinOf(ptxWith("blur", "sm_75"), 75) + fatbinOf(ptxWith("blur")) + fatbinOf(ptxWith("sharpen")) +
                 fatbinOf(ptxWith("sharpen")) + fatbinOf(ptxWith("_ZN4fast7sharpenEv")));
  EXPECT_EQ(text({"extract", "a", "-o", "out", "--kernel", "sharpen"}), "out/a-3.sm_89.ptx\n");
  EXPECT_EQ(text({"extract", "a", "-o", "out", "--kernel", "fast::sharpen"}), "out/a-5.sm_89.ptx\n");
  EXPECT_THAT(complaint({"extract", "a", "-o", "out", "--kernel", "blur"}),
              HasSubstr("\n  module 1 (PTX for sm_75): blur\n  module 2 (PTX for sm_89): blur\n"));
  EXPECT_EQ(text({"extract", "a", "-o", "out", "--kernel", "blur", "--module", "2"}), "out/a-2.sm_89.ptx\n");
  EXPECT_EQ(text({"extract", "a", "-o", "out", "--kernel", "blur", "--arch", "sm_75"}), "out/a-1.sm_75.ptx\n");
  EXPECT_EQ(column(report({"inspect", "a", "--kernel", "blur"})["objects"], "module"), json::array({1, 2}));
  EXPECT_THAT(complaint({"extract", "a", "-o", "out", "--kernel", "sharpne"}), HasSubstr("did you mean sharpen?"));
  EXPECT_THAT(complaint({"inspect", "a", "--kernel", "sharpne"}), HasSubstr("did you mean sharpen?"));
  EXPECT_THAT(complaint({"extract", "a", "-o", "out", "--module", "6"}), HasSubstr("the file has 5"));
  EXPECT_THAT(complaint({"extract", "a", "-o", "out", "--arch", "sm_90"}), HasSubstr("only for sm_75, sm_89"));
}

TEST(PtxOutline, OnlyDefinitionsCount) {
  EXPECT_EQ(object::kernelsOfPtx("// .entry a() {}\n/* .entry b() {} */ .file 1 \".entry c() {}\"\n"
                                 ".extern .entry d(.param .u32 x);\n.func e() {}\n"
                                 ".entry f$1(.param .u32 x) .pragma \"nounroll\"; {} .entry g{}"),
            (Arguments{"f$1", "g"}));
}

TEST_F(Fatbins, DamageIsReportedWithItsCause) {
  const std::string whole = fatbinOf(ptxWith("k"));
  embed("cut.dll", whole.substr(0, 100) + std::string(4, '\0'));
  embed("cut.o", whole.substr(0, 8) + std::string(8, '\x7f'));
  write("cut", whole + whole.substr(0, 100));
  EXPECT_THAT(complaint({"inspect", "cut.o"}), HasSubstr("cut.o: fatbin 1: the fatbin"));
  EXPECT_THAT(complaint({"inspect", "cut.dll"}), HasSubstr("cut.dll: fatbin 1: the fatbin"));
  EXPECT_THAT(complaint({"extract", "cut", "-o", "out"}), HasSubstr("cut: fatbin 2: the fatbin"));
  EXPECT_FALSE(isFolder(path("out")));

  constexpr size_t plainSize = 16 + 56;
  for (const std::string method : {"lz4", "zstd"}) {
    write("large", packedByNvidia(method).replace(plainSize + 3, 1, 1, '\x20'));
    write("huge", packedByNvidia(method).replace(plainSize + 6, 1, 1, '\x20'));
    EXPECT_THAT(complaint({"inspect", "large"}), HasSubstr("its header states"));
    EXPECT_THAT(complaint({"inspect", "huge"}),
                HasSubstr("module 1 (machine code for sm_89): what it claims to hold is larger than 1 GiB"));
  }
}

TEST_F(Fatbins, NoDamagedByteOrLostEndDoesHarm) {
  const auto isRefused = [](const std::string& bytes) {
    return harness::errorFrom([&] {
             for (const object::NvidiaModule& module : object::findNvidiaModules(asBytes(bytes)))
               module.kernelsIn(module.contents());
           }) != "no error";
  };
  for (std::string bytes : {packedByNvidia("lz4"), packedByNvidia("zstd")}) {
    unsigned refused = 0;
    for (size_t at = 8; at < bytes.size(); ++at) {
      const char original = std::exchange(bytes[at], '\xff');
      refused += isRefused(bytes) ? 1 : 0;
      bytes[at] = original;
      EXPECT_TRUE(isRefused(bytes.substr(0, at))) << at;
    }
    EXPECT_FALSE(isRefused(bytes));
    EXPECT_GT(refused, bytes.size() / 10);
  }
}

} // namespace
} // namespace drywave::test
