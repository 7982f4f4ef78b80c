#include "fixture.h"

namespace drywave::test {
namespace {

using Inspect = Files;

TEST_F(Inspect, GivesTheFiguresOfTheMetadata) {
  compile("a.hsaco", "gfx90a:xnack-", {"-DWIDE", "-DSPILL"});
  const json objects = report({"inspect", "a.hsaco"})["objects"];
  ASSERT_EQ(column(objects, "target"), json{"gfx90a:xnack-"});
  const json scale = named(objects[0]["kernels"], "scale"), blur = named(objects[0]["kernels"], "blur");
  const std::string notes = run({"llvm-readelf-22", "--notes", "a.hsaco"}).output;
  EXPECT_THAT(notes, HasSubstr(".vgpr_count:     " + scale["vgprs"].dump() + "\n"));
  EXPECT_THAT(notes, HasSubstr(".sgpr_count:     " + scale["sgprs"].dump() + "\n"));
  EXPECT_THAT(notes, HasSubstr(".sgpr_spill_count: " + scale["sgprSpills"].dump() + "\n"));
  EXPECT_GT(scale["sgprSpills"], 0);
  EXPECT_EQ(scale["occupancy"], 2);
  EXPECT_EQ(scale["occupancyLimit"], "VGPRs");
  EXPECT_EQ(scale["scratch"], 0);

  EXPECT_EQ(blur["name"], "_ZN5image4blurILi4096EEEvPis");
  EXPECT_EQ(blur["demangled"], "void image::blur<4096>(int*, short)");
  EXPECT_EQ(blur["lds"], 16384);
  EXPECT_EQ(blur["occupancyLimit"], "LDS");
  EXPECT_EQ(blur["arguments"][1], (json{{"type", "short"}, {"kind", "by_value"}, {"offset", 8}, {"size", 2}}));
  EXPECT_EQ(column(objects[0]["functions"], "demangled"), json{"twice(int)"});
  EXPECT_THAT(text({"inspect", "a.hsaco"}),
              testing::ContainsRegex("0/0 +16384 +0 +64 +1  LDS +void image::blur<4096>\\(int\\*, short\\)\n"));
}

TEST_F(Inspect, ChoosesKernelsByAnyOfTheirNames) {
  compile("a.hsaco", "gfx1100");
  for (const char* name : {"blur", "image::blur", "blur<4096>", "_ZN5image4blurILi4096EEEvPis"})
    EXPECT_EQ(column(report({"inspect", "a.hsaco", "--kernel", name})["objects"][0]["kernels"], "lds"), json{16384});
  EXPECT_THAT(text({"inspect", "a.hsaco", "--kernel", "blur"}), HasSubstr("8     2  short (by_value)"));
  EXPECT_THAT(complaint({"inspect", "a.hsaco", "--kernel", "blurr", "--json"}), HasSubstr("did you mean blur?"));
}

TEST_F(Inspect, DisassemblesWithSourceLines) {
  compile("a.hsaco", "gfx1100", {"-g"});
  mustRun({"clang-22", "-x", "hip", "kernels.hip", "-O3", "-gline-tables-only", "-nogpuinc", "-nogpulib", "-S", "-oa.s",
           "--offload-device-only", "--offload-arch=gfx1100"});
  mustRun({"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-c", "a.s", "-oa.o"});
  for (const char* file : {"a.hsaco", "a.o"}) {
    const std::string listing = text({"inspect", file, "--isa", "--kernel", "scale"});
    EXPECT_THAT(listing, testing::ContainsRegex("kernels.hip:14  \\*data \\*= factor;\n[^;]*v_(dual_)?mul_f32"))
        << file;
    EXPECT_THAT(listing, Not(HasSubstr("ds_store")));
  }
  const json isa = named(report({"inspect", "a.hsaco", "--isa"})["objects"][0]["functions"], "twice")["isa"];
  EXPECT_EQ(isa.back()["text"], "s_setpc_b64 s[30:31]");
  EXPECT_EQ(isa.back()["source"][0]["line"], 3);
}

TEST_F(Inspect, ListsBranchTargetsAndStopsDecodingAtAnInvalidWord) {
  assemble("a.hsaco", "again: s_nop 0\ns_cbranch_scc1 again\n.long 0xffffffff");
  const json kernel = report({"inspect", "a.hsaco", "--isa"})["objects"][0]["kernels"][0];
  const json& isa = kernel["isa"];
  ASSERT_EQ(isa.size(), 4);
  EXPECT_EQ(isa[1]["branchTarget"], isa[0]["address"]);
  EXPECT_EQ(isa[2]["text"], ".long 0xffffffff");
  EXPECT_EQ(isa[3]["text"], ".long 0xbf810000");
  EXPECT_EQ(kernel["vgprs"], 40);
  EXPECT_EQ(kernel["vgprSpills"], nullptr);
}

TEST_F(Inspect, SaysWhetherAFileLoads) {
  compile("a.bundle", "gfx90a:xnack+,gfx11-generic,gfx1101");
  const auto loaded = [&](const char* gpu) {
    return column(report({"inspect", "a.bundle", "--arch", gpu})["objects"], "target");
  };
  EXPECT_EQ(loaded("GFX1101"), json{"gfx1101"});
  EXPECT_EQ(loaded("gfx1150"), json{"gfx11-generic"});
  EXPECT_EQ(loaded("gfx90a:xnack+"), json{"gfx90a:xnack+"});
  EXPECT_THAT(text({"inspect", "a.bundle", "--arch", "gfx90a"}, 1),
              HasSubstr("built for gfx90a:xnack+, but the GPU is set to gfx90a:sramecc+:xnack-"));
  const json refused = report({"inspect", "a.bundle", "--arch", "gfx942"}, 1);
  EXPECT_EQ(refused["loads"], false);
  EXPECT_THAT(refused["loadProblems"][0]["reason"].dump(), HasSubstr("only for gfx90a:xnack+, gfx11-generic, gfx1101"));
  EXPECT_THAT(complaint({"inspect", "a.bundle", "--arch", "gfx1111"}), HasSubstr("did you mean"));
}

TEST_F(Inspect, OneBundleWithoutTheTargetKeepsAFileFromLoading) {
  compile("a.o", "gfx942,gfx1100", {"--emit", "object"});
  compile("b.o", "gfx942", {"--emit", "object"});
  mustRun({"llvm-ar-22", "rc", "both.a", "a.o", "b.o"});
  EXPECT_THAT(text({"inspect", "both.a", "--arch", "gfx942"}), HasSubstr("both.a loads on gfx942"));
  EXPECT_THAT(text({"inspect", "both.a", "--arch", "gfx1100"}, 1), HasSubstr("bundle 2 (b.o): it has code only for"));
}

TEST_F(Inspect, AnUndefinedSymbolKeepsAFileFromLoading) {
  assemble("a.hsaco", "s_nop 0");
  write("b.s", read("k.s") + ".data\n.quad elsewhere\n");
  mustRun({"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-c", "b.s", "-ob.o"});
  mustRun({"ld.lld-22", "-shared", "b.o", "-o", "b.hsaco"});
  EXPECT_THAT(text({"inspect", "b.o", "--arch", "gfx942"}, 1), HasSubstr("it is not linked"));
  EXPECT_THAT(text({"inspect", "b.hsaco", "--arch", "gfx942"}, 1), HasSubstr("it uses elsewhere"));
  EXPECT_THAT(text({"inspect", "b.hsaco", "--runnable"}, 87), HasSubstr("it uses elsewhere"));

  mustRun(
      {"clang-22", "--target=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-c", write("c.s", read("k.s") + ".globl unused\n")});
  mustRun({"ld.lld-22", "-shared", "c.o", "-o", "c.hsaco"});
  ASSERT_THAT(run({"llvm-nm-22", "-D", "c.hsaco"}).output, HasSubstr("U unused"));
  EXPECT_THAT(text({"inspect", "c.hsaco", "--arch", "gfx942"}), HasSubstr("c.hsaco loads on gfx942"));
}

TEST_F(Inspect, NamesWhatDrywaveCannotRun) {
  compile("good.bundle", "gfx942,gfx1201");
  EXPECT_THAT(text({"inspect", "good.bundle", "--runnable"}), HasSubstr("drywave can run 4 of 4 kernels."));

  assemble("bad.hsaco", "ds_gws_sema_br v0 gds\nds_gws_sema_br v2 gds\n.long 0xffffffff");
  const json bad = report({"inspect", "bad.hsaco", "--runnable"}, 87);
  EXPECT_EQ(bad["runnable"], false);
  EXPECT_EQ(column(bad["objects"][0]["kernels"][0]["refusals"], "subject"),
            json::array({"ds_gws_sema_br", "undecodable"}));
}

TEST_F(Inspect, OnlyAKernelThatCallsAnswersForOtherFunctions) {
  constexpr std::string_view callee = ".type callee,@function\ncallee: ds_gws_sema_br v0 gds\ns_setpc_b64 s[0:1]";
  assemble("leaf.hsaco", "s_nop 0", callee);
  assemble("caller.hsaco", "s_call_b64 s[0:1], callee", callee);
  mustRun({"llvm-strip-22", "caller.hsaco", "-o", "stripped.hsaco"});
  EXPECT_THAT(text({"inspect", "leaf.hsaco", "--runnable"}), HasSubstr("can run 1 of 1 kernel."));
  EXPECT_THAT(text({"inspect", "caller.hsaco", "--runnable"}, 87), HasSubstr("it may call callee"));
  EXPECT_THAT(text({"inspect", "stripped.hsaco", "--runnable"}, 87), HasSubstr("ds_gws_sema_br: stops 1 kernel"));
}

TEST_F(Inspect, ListsTheKernelsOfATargetThatItDoesNotEmulate) {
  mustRun({"clang-22", "-x", "hip", "kernels.hip", "-O3", "-nogpuinc", "-nogpulib", "-oa.bundle",
           "--offload-device-only", "--offload-arch=gfx906"});
  const json object = report({"inspect", "a.bundle"})["objects"][0], blur = named(object["kernels"], "blur");
  EXPECT_EQ(object["target"], "gfx906");
  EXPECT_EQ(blur["lds"], 16384);
  EXPECT_EQ(blur["occupancy"], nullptr);
  EXPECT_EQ(report({"inspect", "a.bundle", "--runnable"}, 87)["targetsNotExamined"], json{"gfx906"});
}

TEST_F(Inspect, KeepsOddNamesFromSpoilingItsOutput) {
  compile("a.hsaco", "gfx942");
  std::string bytes = read("a.hsaco");
  for (size_t at = bytes.find("scale"); at != std::string::npos; at = bytes.find("scale", at))
    bytes.replace(at, 5, "s\x1b\"\xff\\");
  write("odd.hsaco", bytes);
  EXPECT_NE(named(report({"inspect", "odd.hsaco"})["objects"][0]["kernels"], "s\x1b\"\xef\xbf\xbd\\"), nullptr);
  EXPECT_THAT(text({"inspect", "odd.hsaco"}), Not(HasSubstr("\x1b")));
}

} // namespace
} // namespace drywave::test
