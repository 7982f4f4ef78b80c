#include "samples.h"

namespace drywave::harness {
namespace {

TEST_F(Compile, MakesACodeObjectFromEachLanguage) {
  write("a.hip", hipKernel);
  write("b.cl", openClKernel);
  write("c.ll", irKernel);
  expectSuccess("a.hip -o a -- -nogpuinc");
  expectSuccess("b.cl --arch gfx90a:xnack- -o b");
  expectSuccess("c.ll --arch gfx1201 -o c");
  expectSuccess("b.cl --arch gfx1100 --emit asm -o d.s");
  expectSuccess("d.s --arch gfx1100 -o d");
  EXPECT_TRUE(read("a").starts_with("\177ELF"));
  EXPECT_EQ(contentsOf(path("a")), "gfx942 fill");
  EXPECT_EQ(contentsOf(path("b")), "gfx90a:xnack- wave");
  EXPECT_EQ(contentsOf(path("c")), "gfx1201 store");
  EXPECT_EQ(contentsOf(path("d")), "gfx1100 wave");
}

TEST_F(Compile, BundlesEveryTargetWithTheDeviceLibraries) {
  std::vector<std::string> names;
  for (const target::Target& target : target::allTargets())
    names.emplace_back(target.name);
  write("a.cl", openClKernel);
  expectSuccess("a.cl -o a --arch " + join(names, ","));
  EXPECT_TRUE(read("a").starts_with("__CLANG_OFFLOAD_BUNDLE__"));
  EXPECT_EQ(contentsOf(path("a")), join(names, " wave; ") + " wave");
}

TEST_F(Compile, CompressesABundleOnRequest) {
  write("a.ll", irKernel);
  expectSuccess("a.ll --emit bundle -o a -- --offload-compress");
  EXPECT_TRUE(read("a").starts_with("CCOB"));
  EXPECT_EQ(contentsOf(path("a")), "gfx942 store");
}

TEST_F(Compile, LinksSourcesOfSeveralLanguagesReproducibly) {
  write("a.hip", R"(__attribute__((device)) int twice(int);
                    extern "C" __attribute__((global)) void caller(int* p) { *p = twice(*p); })");
  write("b.cpp", "__attribute__((device)) int twice(int x) { return 2 * x; }");
  write("c.cl", openClKernel);
  write("d.ll", irKernel);
  expectSuccess("d.ll --emit asm -o d.s");
  for (const std::string output : {"first", "second"})
    expectSuccess("a.hip b.cpp c.cl d.s -o " + output + " -- -nogpuinc -std=c++20");
  EXPECT_EQ(contentsOf(path("first")), "gfx942 store caller wave");
  EXPECT_TRUE(read("first") == read("second"));

  expectSuccess("a.hip b.cpp --emit asm -o both.s -- -nogpuinc");
  EXPECT_TRUE(read("both.s").contains(".amdhsa_kernel caller"));
}

TEST_F(Compile, PassesOptionsAndFlagsOn) {
  write("my headers/value.h", "#define SUM (FIRST + SECOND)");
  write("a.cl", "#include <value.h>\n#ifndef __OPTIMIZE__\nkernel void k(global int* p) { *p = SUM; }\n#endif\n");
  const Outcome outcome = drywave({"compile", "-I", "my headers", "-DFIRST=0x1200", "-D", "SECOND=0x34", "a.cl", "-O0",
                                   "-g", "--arch=gfx1100", "--emit=asm", "-o", "a.s", "--", "-mwavefrontsize64"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  for (const char* expected : {"0x1234", ".wavefront_size: 64", ".loc"})
    EXPECT_TRUE(read("a.s").contains(expected)) << expected;
}

TEST_F(Compile, EmbedsKernelsWithoutHostCodeInObjectsAndPrograms) {
  write("my-kernels.ll", irKernel);
  write("main.c", R"(#include <math.h>
                     #include <stdio.h>
                     extern const char my_kernels_bundle[];
                     extern const unsigned long my_kernels_bundle_size;
                     int main(int count, char** arguments) {
                       printf("%.24s %d %.0f", my_kernels_bundle, my_kernels_bundle_size > 4096, cbrt(8 * count));
                     })");
  expectSuccess("my-kernels.ll --arch gfx908,gfx1030 --emit object -o kernels.o");
  expectSuccess("main.c kernels.o -lm --emit exe -o program");
  EXPECT_EQ(contentsOf(path("program")), "gfx908 store; gfx1030 store");
  EXPECT_EQ(run({path("program")}).output, "__CLANG_OFFLOAD_BUNDLE__ 1 2");
}

TEST_F(Compile, KeepsOpenClsPrintf) {
  write("a.cl", R"(kernel void greet(int x) { printf("%s is %d\n", "x", x); })");
  for (const std::string level : {"-O0", "-O3"}) {
    expectSuccess("a.cl -o a " + level);
    EXPECT_EQ(drywave({"launch", "a", "--grid=1", "--block=1", "--arg=i32:42"}).output, "x is 42\n");
  }
}

TEST_F(Compile, InlinesOpenClsBuiltins) {
  write("a.cl", "kernel void k(global int* out) { barrier(CLK_GLOBAL_MEM_FENCE); out[get_global_id(0)] = 1; }");
  expectSuccess("a.cl -O3 --emit asm -o a.s");
  EXPECT_TRUE(read("a.s").contains("s_barrier"));
  EXPECT_FALSE(read("a.s").contains("s_swappc"));
}

TEST_F(Compile, ShowsWarnings) {
  write("a.cl", "#warning mind the gap\n");
  const Outcome outcome = compile("a.cl --arch gfx942,gfx1100 -o a");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_TRUE(outcome.errors.contains("warning: mind the gap")) << outcome;
}

TEST_F(Compile, AFailureShowsTheCompilersMessagesAndKeepsTheOldOutput) {
  write("a.cl", "kernel void k() {\n  undeclared = 1;\n}\n");
  write("old", "precious");
  expectFailure("a.cl -o old", 1, "a.cl:2:3: error: use of undeclared identifier");
  expectFailure("a.cl --arch gfx942,gfx1100 -o new", 1, "undeclared identifier");
  EXPECT_EQ(read("old"), "precious");
  EXPECT_EQ(run({"ls"}).output, "a.cl\nold\n");
}

TEST_F(Compile, AnInstructionThatTheTargetLacksFails) {
  write("a.s", "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[0:3]\n");
  expectFailure("a.s --arch gfx1100 -o a", 1, "not supported on this GPU");
}

TEST_F(Compile, RefusesWhatCannotBeMade) {
  write("a.cl", openClKernel);
  write("a.txt", "");
  write("a.c", "");
  expectFailure("missing.hip -o out", 2, "cannot read missing.hip");
  expectFailure("a.txt -o out", 2, "cannot tell the language of a.txt");
  expectFailure("a.c -o out", 2, "a.c is host code");
  expectFailure("a.cl --emit exe -o out", 2, "a program needs host code");
  expectFailure("a.cl --arch gfx942,gfx1100 --emit code-object -o out", 2, "is for one target");
  expectFailure("a.cl --arch gfx942,gfx942 -o out", 2, "given twice");
  expectFailure("a.cl --arch gfx1250 -o out -- -mwavefrontsize64", 2, "gfx1250 has no wave64");
  expectFailure("a.cl -o ./a.cl", 2, "would overwrite an input");
  expectFailure("a.cl -o none/out", 2, "there is no folder none");
  expectFailure("a.cl --emit hip -o out", 87, "--emit hip");
  EXPECT_FALSE(has("out"));
  EXPECT_EQ(read("a.cl"), openClKernel);
}

} // namespace
} // namespace drywave::harness
