// Options, caps and budgets, judged by the assembly that the compiler prints.
#include "project.h"

#include <algorithm>

namespace drywave::harness {
namespace {

/// Reverses 120 floats, all of which are in registers at once unless the compiler is told otherwise.
constexpr std::string_view hungryKernel = R"(
__attribute__((global, amdgpu_flat_work_group_size(1, 64))) void reverse(volatile float* p) {
  float held[120];
#pragma unroll
  for (int i = 0; i < 120; ++i) held[i] = p[i];
#pragma unroll
  for (int i = 0; i < 120; ++i) p[i] = held[119 - i];
})";

class BuildOptions : public Build {
protected:
  /// The number after `label` in a module's assembly.
  int stated(const std::string& candidate, const std::string& module, const std::string& label) const {
    const std::string assembly = read(candidate + "/" + module + ".s");
    return std::stoi(assembly.substr(assembly.find(label)).substr(label.size()));
  }
};

TEST_F(BuildOptions, EachOptionReachesTheCode) {
  write("kernels/fill.hip", "__attribute__((global)) void fill(float* p) { *p = p[1] * p[2] + p[3]; }");
  writeRecipe(R"([axis.a]
one = { wave-size = 32, cu-mode = false, denormals = "keep", contraction = "fast", code-object-version = 6 }
two = { wave-size = 64, cu-mode = true, denormals = "flush", contraction = "off", code-object-version = 5 })");
  const Strings folders = candidates();
  for (const bool isFirst : {true, false}) {
    const std::string& folder = folders.at(isFirst ? 0 : 1);
    EXPECT_EQ(stated(folder, "fill", ".wavefront_size:"), isFirst ? 32 : 64);
    EXPECT_EQ(stated(folder, "fill", ".amdhsa_workgroup_processor_mode"), isFirst ? 1 : 0);
    EXPECT_EQ(stated(folder, "fill", ".amdhsa_float_denorm_mode_32"), isFirst ? 3 : 0);
    EXPECT_EQ(stated(folder, "fill", ".amdhsa_code_object_version"), isFirst ? 6 : 5);
    EXPECT_EQ(read(folder + "/fill.s").contains("v_fma"), isFirst);
  }
}

TEST_F(BuildOptions, AnOptionThatAFlagUndoesFailsTheBuild) {
  writeRecipe("wave-size = 32\nflags = ['-mwavefrontsize64']");
  expectFailure("", 1, "drywave.toml:5: build.wave-size: 32 did not take effect: fill has wave-size = 64");
}

TEST_F(BuildOptions, ACapLowersVgprsAndRaisesOccupancy) {
  write("kernels/fill.hip", hungryKernel);
  writeRecipe("[axis.a]\nfree = {}\ncapped = { kernel.reverse.max-vgprs = 64 }", "'gfx942', 'gfx1100', 'gfx1201'");
  const Strings folders = candidates();
  ASSERT_EQ(folders.size(), 6U);
  const auto use = [&](size_t i, const char* key) {
    return std::stoi(info(folders[i], std::string("/modules/0/kernels/0/") + key));
  };
  for (size_t i = 0; i < folders.size(); ++i) {
    EXPECT_EQ(use(i, "vgprs"), stated(folders[i], "fill", ".vgpr_count:"));
    EXPECT_EQ(use(i, "occupancy"), stated(folders[i], "fill", "; Occupancy:"));
  }
  for (size_t free = 0; free < folders.size(); free += 2) {
    EXPECT_GE(use(free, "vgprs"), 120);
    EXPECT_EQ(use(free + 1, "vgprs"), 64);
    EXPECT_GT(use(free + 1, "occupancy"), use(free, "occupancy"));
  }

  std::vector<float> numbers(120);
  std::ranges::generate(numbers, [next = 0.0F]() mutable { return ++next; });
  const auto bytes = [&] { return std::string(reinterpret_cast<const char*>(numbers.data()), 480); };
  write("numbers", bytes());
  const Outcome outcome =
      drywave({"launch", folders[3] + "/fill.hsaco", "--grid", "1", "--block", "1", "--arg", "inout:numbers:reversed"});
  ASSERT_EQ(outcome.status, 0) << outcome;
  std::ranges::reverse(numbers);
  EXPECT_EQ(read("reversed"), bytes());
}

TEST_F(BuildOptions, AnSgprCapWorksOnOpenClToo) {
  write("sum.cl", R"(kernel void sum(global volatile int* out, constant int* in) {
    int held[48];
    _Pragma("unroll") for (int i = 0; i < 48; ++i) held[i] = in[i];
    for (int round = 0; round < in[48]; ++round)
      _Pragma("unroll") for (int i = 0; i < 48; ++i) *out = held[i] *= held[47 - i];
  })");
  writeRecipe("[[module]]\nsource = 'sum.cl'\n[axis.a]\nfree = {}\ncapped = { max-sgprs = 48 }", "'gfx90a'");
  const Strings folders = candidates();
  EXPECT_GT(stated(folders.at(0), "sum", ".sgpr_count:"), 48);
  EXPECT_LE(stated(folders.at(1), "sum", ".sgpr_count:"), 48);
}

TEST_F(BuildOptions, ACapThatCannotTakeEffectFailsTheBuild) {
  write("kernels/fill.hip", R"(__attribute__((device, noinline)) void callee() { asm volatile("" ::: "v99"); }
                               extern "C" __attribute__((global)) void fill() { callee(); })");
  writeRecipe("[kernel.fill]\nmax-vgprs = 64");
  expectFailure("", 1, "drywave.toml:6: kernel.fill.max-vgprs: the cap of 64 did not take effect: fill has 100 VGPRs");
}

TEST_F(BuildOptions, BudgetsFailTheBuild) {
  write("kernels/fill.hip", hungryKernel);
  write("kernels/tile.hip",
        R"(extern "C" __attribute__((global, amdgpu_flat_work_group_size(32, 32))) void tile(int i) {
    __attribute__((shared)) volatile char bytes[40000];
    bytes[i] = 1;
  })");
  writeRecipe("max-spills = 0\nmax-scratch = 0\nmax-lds = 39999\nmin-occupancy = 2\n[kernel.reverse]\nmax-vgprs = 64");
  const Outcome outcome = build();
  EXPECT_EQ(outcome.status, 1);
  for (const char* message :
       {"build.max-spills: the budget of 0 is not met: reverse(", "build.max-scratch: the budget of 0 is not met",
        "the budget of 39999 is not met: tile has 40000 bytes of LDS", "tile has 1 waves a SIMD, limited by LDS"})
    EXPECT_TRUE(outcome.errors.contains(message)) << message << '\n' << outcome;
  EXPECT_TRUE(has("out/failed/gfx1100/fill.s"));

  writeRecipe("max-spills = 0\nmax-scratch = 0\nmax-lds = 40000\nmin-occupancy = 1");
  EXPECT_EQ(labels(), "gfx1100");
}

TEST_F(BuildOptions, KernelsOfOneCodeObjectMustAgree) {
  write("kernels/fill.hip", "__attribute__((global)) void one() {}\n__attribute__((global)) void two() {}");
  writeRecipe("[kernel]\none.wave-size = 32\ntwo.wave-size = 64");
  expectFailure("", 1, "drywave.toml:7: kernel.two.wave-size: this contradicts kernel.one.wave-size");
}

} // namespace
} // namespace drywave::harness
