// A kernel and its translation to another family must write the same bytes.
#include "harness/errors.h"
#include "rewrite/translate/translate.h"
#include "support/machines.h"
#include "support/test_device.h"

#include <gmock/gmock.h>

namespace drywave::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<uint32_t>;

class Translation {
public:
  Translation(std::string_view from, std::string_view to) : original(from), translated(to) {}

  void translate(const rewrite::TranslateOptions& options = {}) {
    const auto bytes =
        std::make_shared<Bytes>(rewrite::translate(original.module->code(), translated.device.target(), options));
    translated.module = std::make_shared<device::Module>(translated.device, object::CodeObject(*bytes, bytes));
  }

  /// Two workgroups, with the arguments that kernels.hip describes.
  static Words run(TestDevice& gpu, std::string_view kernel, Dim3 block, const Words& input = noiseWords()) {
    const size_t words = 256 + (2 * block.volume() * 16);
    auto* output = gpu.allocate<uint32_t>(words);
    device::Launch launch = gpu.prepare(kernel, {2}, block, output, gpu.upload(input));
    launch.dynamicLdsBytes = 512;
    gpu.device.run(launch);
    return {output, output + words};
  }

  static Words noiseWords() {
    Words words(4096);
    for (size_t i = 0; i < words.size(); ++i)
      words[i] = noise(i);
    return words;
  }

  void expectSameResults(std::string_view kernel, Dim3 block) {
    SCOPED_TRACE(fmt::format("{} in blocks of {}", kernel, block.volume()));
    const Words expected = run(original, kernel, block), actual = run(translated, kernel, block);
    ASSERT_NE(expected, Words(expected.size()));
    for (size_t i = 0; i < expected.size(); ++i)
      ASSERT_EQ(actual[i], expected[i]) << "in word " << i << ", number " << i % 16 << " of its thread";
  }

  TestDevice original, translated;
};

struct Route {
  std::string from, to;
  std::vector<std::string> flags;
};

void PrintTo(const Route& route, std::ostream* stream) { *stream << route.from << " to " << route.to; }

class Across : public testing::TestWithParam<Route> {};

TEST_P(Across, KernelsDoWhatTheyDid) {
  auto [from, to, flags] = GetParam();
  Translation both(from, to);
  flags.insert(flags.end(), {"-nogpuinc", "-nogpulib"});
  both.original.compileFile("tests/translate_across/kernels.hip", flags);
  both.translate();

  const object::CodeObject &before = both.original.module->code(), &after = both.translated.module->code();
  ASSERT_EQ(after.kernels().size(), before.kernels().size());
  for (const object::Kernel& kernel : before.kernels()) {
    const object::Kernel* same = after.findKernel(kernel.name);
    ASSERT_NE(same, nullptr) << kernel.name;
    const auto promises = [](const object::Kernel& each) {
      return std::tuple(each.arguments.size(), each.kernargBytes, each.maxBlockThreads, each.descriptor.kernargBytes,
                        each.descriptor.ldsBytes, each.descriptor.waveSize, each.descriptor.dynamicStack);
    };
    EXPECT_EQ(promises(*same), promises(kernel)) << kernel.name;
    // The second block ends in a partial wave.
    for (const Dim3 block : {Dim3{128}, Dim3{5, 7, 3}})
      both.expectSameResults(kernel.name, block);
  }
  EXPECT_EQ(after.findSymbol("counter")->address, before.findSymbol("counter")->address);

  for (const size_t place : {3, 1003}) {
    Words input(4096);
    input[place] = 1;
    EXPECT_THAT(harness::errorFrom([&] { Translation::run(both.translated, "traps", {64}, input); }),
                HasSubstr("trapped"));
  }
}

INSTANTIATE_TEST_SUITE_P(
    , Across,
    testing::Values(Route{"gfx90a", "gfx1201"}, Route{"gfx942", "gfx1100"},
                    Route{"gfx950", "gfx1200", {"-fgpu-flush-denormals-to-zero"}}, Route{"gfx1030", "gfx1151"},
                    Route{"gfx1100", "gfx1201", {"-mwavefrontsize64"}}, Route{"gfx1201", "gfx1100"}),
    [](const testing::TestParamInfo<Route>& info) { return info.param.from + "To" + info.param.to; });

/// A gfx90a kernel that has the output in s[4:5], the input in s[6:7], its thread's word of the input in v1 and the
/// offset of its own output in v2, and that ends by storing v1 there.
std::string kernelAround(std::string_view body, unsigned ldsBytes = 0, std::string_view target = "gfx90a") {
  return fmt::format(R"(
    .text
    .globl test
    .p2align 8
    test:
      s_load_dwordx4 s[4:7], s[0:1], 0
      v_lshl_add_u32 v2, s2, 7, v0
      v_lshlrev_b32 v2, 2, v2
      s_waitcnt lgkmcnt(0)
      global_load_dword v1, v2, s[6:7]
      s_waitcnt vmcnt(0)
      {0}
      global_store_dword v2, v1, s[4:5]
      s_endpgm
    .rodata
    .p2align 6
    .amdhsa_kernel test
      .amdhsa_kernarg_size 16
      .amdhsa_group_segment_fixed_size {1}
      .amdhsa_user_sgpr_kernarg_segment_ptr 1
      .amdhsa_system_sgpr_workgroup_info 1
      .amdhsa_next_free_sgpr 32
      .amdhsa_next_free_vgpr 16
      .amdhsa_accum_offset 16
    .end_amdhsa_kernel
    .amdgpu_metadata
    amdhsa.version: [1, 2]
    amdhsa.target: amdgcn-amd-amdhsa--{2}
    amdhsa.kernels:
      - {{ .name: test, .symbol: test.kd, .kernarg_segment_size: 16, .kernarg_segment_align: 8, .wavefront_size: 64,
          .group_segment_fixed_size: {1}, .private_segment_fixed_size: 0, .max_flat_workgroup_size: 128,
          .sgpr_count: 32, .vgpr_count: 16,
          .args: [{{ .value_kind: global_buffer, .offset: 0, .size: 8 }},
                  {{ .value_kind: global_buffer, .offset: 8, .size: 8 }}] }}
    .end_amdgpu_metadata
  )",
                     body, ldsBytes, target);
}

void expectSameResultsOf(std::string_view body, std::string_view to = "gfx1100") {
  Translation both("gfx90a", to);
  both.original.compile("test.s", kernelAround(body));
  both.translate();
  both.expectSameResults("test", {70});
}

TEST(AcrossAssembly, KeepsScalarsInLanesThatWereNotLaunched) {
  expectSameResultsOf(R"(
    s_load_dword s8, s[6:7], 0
    s_waitcnt lgkmcnt(0)
    s_or_b32 s9, s8, 32
    s_mov_b32 m0, s9
    v_writelane_b32 v3, s8, m0
    s_or_saveexec_b64 s[10:11], -1
    v_add_u32 v3, v3, v3
    s_mov_b64 exec, s[10:11]
    v_readlane_b32 s8, v3, s9
    v_add_u32 v1, s8, v1)");
}

TEST(AcrossAssembly, TellsAWaveItsPlaceInTheWorkgroup) { expectSameResultsOf("v_mov_b32 v1, s3"); }

TEST(AcrossAssembly, IndexesRegisters) {
  expectSameResultsOf(R"(
    s_load_dword s8, s[6:7], 0
    s_waitcnt lgkmcnt(0)
    s_and_b32 s8, s8, 3
    s_set_gpr_idx_on s8, gpr_idx(DST)
    v_mov_b32 v4, v1
    s_set_gpr_idx_off
    s_mov_b32 m0, s8
    s_movreld_b32 s12, s8
    v_lshl_add_u32 v4, v5, 1, v4
    v_lshl_add_u32 v6, v7, 1, v6
    v_lshl_add_u32 v1, v6, 2, v4
    s_movrels_b32 s9, s12
    v_add_u32 v1, s9, v1)");
}

TEST(AcrossAssembly, RoundsAsTheModeSays) {
  for (const char* to : {"gfx1100", "gfx1201"})
    expectSameResultsOf(R"(
      v_and_or_b32 v1, v1, -2, 1.0
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 1
      v_mul_f32 v3, 0x3f9d70a4, v1
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 3
      v_fma_f32 v1, v1, 0.5, v3
      s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 0
      v_mul_f32 v1, 0x3f2aaaab, v1)",
                        to);
}

TEST(AcrossAssembly, CallsASubroutineThatHasNoSymbol) {
  expectSameResultsOf(R"(
    s_call_b64 s[8:9], .Ltwice
    s_call_b64 s[8:9], .Ltwice
    s_branch .Ldone
  .Ltwice:
    v_add_u32 v1, v1, v1
    s_setpc_b64 s[8:9]
  .Ldone:)");
}

TEST(AcrossAssembly, MakesDynamicLdsPartOfTheKernel) {
  Translation both("gfx90a", "gfx1201");
  both.original.compile("test.s", kernelAround("", 1024));
  both.translate({.dynamicLdsBytes = 4096});
  EXPECT_EQ(both.translated.module->code().kernels()[0].descriptor.ldsBytes, 5120);
}

std::string refusalOf(std::string_view body, unsigned ldsBytes = 0, const char* from = "gfx90a",
                      const char* to = "gfx1100") {
  Translation both(from, to);
  both.original.compile("test.s", kernelAround(body, ldsBytes, from));
  try {
    both.translate();
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::Unsupported);
    return error.what();
  }
  return "it was translated";
}

TEST(AcrossAssembly, RefusesByName) {
  EXPECT_THAT(refusalOf("s_setpc_b64 s[6:7]"), testing::AllOf(HasSubstr("kernel test"), HasSubstr("s_setpc_b64")));
  EXPECT_THAT(refusalOf("s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s6"), HasSubstr("MODE"));
  EXPECT_THAT(refusalOf("s_getreg_b32 s8, hwreg(HW_REG_TRAPSTS)"), HasSubstr("s_getreg_b32"));
  EXPECT_THAT(refusalOf("s_load_dwordx8 s[8:15], s[6:7], 0\n image_load v1, v2, s[8:15] dmask:1"),
              HasSubstr("image_load"));
  EXPECT_THAT(refusalOf("ds_mskor_b32 v2, v1, v1", 1024), HasSubstr("ds_mskor_b32"));
  EXPECT_THAT(refusalOf("ds_gws_barrier v2 gds"), HasSubstr("ds_gws_barrier"));
  EXPECT_THAT(refusalOf("", 100'000, "gfx950"), HasSubstr("100000 bytes of LDS"));
  EXPECT_THAT(refusalOf("", 0, "gfx90a", "gfx1030"), HasSubstr("gfx11 or gfx12"));
}

} // namespace
} // namespace drywave::test
