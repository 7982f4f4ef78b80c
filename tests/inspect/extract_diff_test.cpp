#include "fixture.h"

namespace drywave::test {
namespace {

using Extract = Files;

TEST_F(Extract, WritesWhatTheBundlerWould) {
  compile("a.bundle", "gfx90a:xnack-,gfx90a:xnack+,gfx1100", {"--", "--offload-compress"});
  EXPECT_EQ(text({"extract", "a.bundle", "-o", "new/out"}),
            "new/out/a-1.gfx90a_xnack-.hsaco\nnew/out/a-1.gfx90a_xnack+.hsaco\nnew/out/a-1.gfx1100.hsaco\n");
  mustRun({"clang-offload-bundler-22", "-unbundle", "-type=o", "-input=a.bundle", "-output=expected",
           "-targets=hipv4-amdgcn-amd-amdhsa--gfx1100"});
  EXPECT_TRUE(read("new/out/a-1.gfx1100.hsaco") == read("expected"));

  EXPECT_EQ(column(report({"extract", "a.bundle", "-o", "some", "--arch", "gfx90a"})["files"], "target"),
            json::array({"gfx90a:xnack-", "gfx90a:xnack+"}));
  EXPECT_THAT(complaint({"extract", "a.bundle", "-o", "none", "--arch", "gfx942"}),
              HasSubstr("only for gfx90a:xnack-"));
  EXPECT_FALSE(isFolder(path("none")));
}

TEST_F(Extract, KeepsMembersOfOneNameApartAndChoosesByKernel) {
  compile("a.o", "gfx942", {"--emit", "object"});
  mustRun({"llvm-ar-22", "qc", "lib.a", "a.o"});
  compile("a.o", "gfx942", {"--emit", "object", "-Dscale=shift"});
  mustRun({"llvm-ar-22", "qc", "lib.a", "a.o"});
  EXPECT_EQ(text({"extract", "lib.a", "-o", "all"}), "all/lib-1.a.gfx942.hsaco\nall/lib-2.a.gfx942.hsaco\n");
  EXPECT_EQ(text({"extract", "lib.a", "-o", "one", "--kernel", "shift"}), "one/lib-2.a.gfx942.hsaco\n");
  EXPECT_THAT(complaint({"extract", "lib.a", "-o", "one", "--kernel", "shifty"}), HasSubstr("did you mean shift?"));
}

TEST_F(Extract, MakesOddNamesSafeAndDistinct) {
  compile("a.bundle", "gfx1100,gfx1101");
  std::string bytes = read("a.bundle");
  bytes.replace(bytes.find("gfx1100"), 7, "/../a b");
  bytes.replace(bytes.find("gfx1101"), 7, "/../A/b");
  write("-odd name.bundle", bytes);
  EXPECT_EQ(text({"extract", "./-odd name.bundle", "-o", "out"}),
            "out/_odd_name-1.____a_b.hsaco\nout/_odd_name-1.____A_b.2.hsaco\n");
}

TEST_F(Extract, OverwritesOnlyWhenForced) {
  compile("a.bundle", "gfx942,gfx1100");
  write("out/a-1.gfx1100.hsaco", "mine");
  EXPECT_THAT(complaint({"extract", "a.bundle", "-o", "out"}), HasSubstr("--force"));
  EXPECT_EQ(read("out/a-1.gfx1100.hsaco"), "mine");
  EXPECT_FALSE(has("out/a-1.gfx942.hsaco"));
  const std::string forced = text({"extract", "a.bundle", "-o", "out", "--force"});
  EXPECT_TRUE(read("out/a-1.gfx1100.hsaco").starts_with("\177ELF"));
  EXPECT_EQ(text({"extract", "a.bundle", "-o", "out"}), forced);
}

using Diff = Files;

TEST_F(Diff, FailsOnlyOnTheRegressionsThatWereNamed) {
  compile("plain.hsaco", "gfx1100");
  compile("wide.hsaco", "gfx1100", {"-DWIDE"});
  compile("spill.hsaco", "gfx1100", {"-DSPILL"});
  EXPECT_EQ(text({"diff", "plain.hsaco", "plain.hsaco", "--fail-on", "change"}),
            "Kernels: 0 changed, 0 added, 0 removed, 2 same.\n");
  EXPECT_THAT(text({"diff", "plain.hsaco", "wide.hsaco"}), HasSubstr("occupancy       16 -> 7, limited by VGPRs"));
  EXPECT_THAT(text({"diff", "plain.hsaco", "wide.hsaco", "--fail-on", "spills"}), Not(HasSubstr("FAILS")));
  EXPECT_THAT(text({"diff", "plain.hsaco", "wide.hsaco", "--fail-on", "spills,occupancy"}, 1),
              HasSubstr("FAILS: occupancy\n"));
  EXPECT_EQ(report({"diff", "wide.hsaco", "plain.hsaco", "--fail-on", "occupancy"})["regressions"], 0);
  EXPECT_EQ(report({"diff", "spill.hsaco", "plain.hsaco", "--fail-on", "spills"})["regressions"], 0);

  const json kernels = report({"diff", "plain.hsaco", "spill.hsaco", "--fail-on", "spills"}, 1)["kernels"];
  EXPECT_EQ(named(kernels, "scale")["failedGates"], json{"spills"});
  EXPECT_EQ(named(kernels, "scale")["old"]["sgprSpills"], 0);
  EXPECT_EQ(report({"diff", "plain.hsaco", "spill.hsaco", "--fail-on", "spills", "--kernel", "blur"})["regressions"],
            0);
  EXPECT_THAT(complaint({"diff", "plain.hsaco", "wide.hsaco", "--fail-on", "spill"}),
              HasSubstr("did you mean spills?"));
}

TEST_F(Diff, SeesCodeThatChangesNoFigure) {
  assemble("a.hsaco", "s_nop 0");
  assemble("b.hsaco", "s_nop 1");
  EXPECT_EQ(report({"diff", "a.hsaco", "b.hsaco"})["kernels"][0]["changes"], json{"code"});
}

TEST_F(Diff, PairsByTargetUnlessEachSideHasOne) {
  compile("old.bundle", "gfx942,gfx1100");
  compile("new.bundle", "gfx1100,gfx1201");
  const json bundles = report({"diff", "old.bundle", "new.bundle", "--kernel", "scale", "--fail-on", "removed"}, 1);
  EXPECT_EQ(column(bundles["kernels"], "status"), json::array({"removed", "same", "added"}));
  compile("a.hsaco", "gfx1100");
  compile("b.hsaco", "gfx1201");
  EXPECT_THAT(text({"diff", "a.hsaco", "b.hsaco"}), HasSubstr("changed: scale [gfx1100 -> gfx1201]"));
}

TEST_F(Diff, AGateThatComparedNothingDoesNotPass) {
  compile("a.hsaco", "gfx942");
  assemble("b.hsaco", "s_nop 0");
  EXPECT_THAT(text({"diff", "a.hsaco", "b.hsaco", "--fail-on", "spills"}, 87), HasSubstr("1 added, 2 removed"));
}

TEST_F(Diff, ComparesCandidatesModuleByModule) {
  write("old/build-info.json", "\xef\xbb\xbf{\r\n\"laneExchange\": \"lds\", \"flags\": [], \"modules\": [{}]}");
  write("new/build-info.json", R"({"flags": [], "laneExchange": "native", "modules": []})");
  compile("old/first.hsaco", "gfx1101", {"-DWIDE"});
  compile("old/second.hsaco", "gfx1101");
  compile("new/second.hsaco", "gfx1101", {"-DWIDE"});
  const json kernels = report({"diff", "old", "new", "--kernel", "scale", "--fail-on", "occupancy"}, 1)["kernels"];
  EXPECT_EQ(column(kernels, "module"), json::array({"first", "second"}));
  EXPECT_EQ(column(kernels, "status"), json::array({"removed", "changed"}));
  EXPECT_THAT(text({"diff", "old", "new"}), testing::StartsWith("laneExchange: \"lds\" -> \"native\"\nremoved: "));

  EXPECT_THAT(complaint({"diff", "old", "."}), HasSubstr("holds no .hsaco file"));
  write("new/build-info.json", "{");
  EXPECT_THAT(complaint({"diff", "old", "new"}), HasSubstr("build-info.json is damaged"));
}

} // namespace
} // namespace drywave::test
