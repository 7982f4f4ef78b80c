// Each rule against the instruction that it replaces.
#include "isa/catalog.h"
#include "isa/spelling.h"
#include "support/machines.h"
#include "translate/twins.h"

#include <gmock/gmock.h>

#include <map>

namespace drywave::test {
namespace {

using Snippets = std::vector<std::string>;

/// The catalog's sample of each mnemonic that `to` lacks, or that names an 8-bit float.
struct Differences {
  Differences(std::string_view from, std::string_view to) {
    const std::vector<isa::CatalogEntry> there = isa::catalogOf(*target::findTarget(to));
    for (const isa::CatalogEntry& entry : isa::catalogOf(*target::findTarget(from))) {
      const std::string_view name = entry.mnemonic;
      if (std::ranges::binary_search(there, name, {}, &isa::CatalogEntry::mnemonic) &&
          !isa::containsAny(name, {"fp8", "bf8"}))
        continue;
      if (isa::containsAny(name, {"mfma_ld_scale", "ds_", "buffer_", "global_", "image_"}))
        others.emplace_back(name);
      else if (name.contains("mfma"))
        products.push_back(replaced(entry.sample.text, "v64, v96 op_sel", "v160, v161 op_sel"));
      else
        arithmetic.push_back(replaced(entry.sample.text, " op_sel_hi:[0,0,0]", ""));
    }
  }

  Snippets arithmetic, products, others;
};

void expectRefused(const std::string& snippet, const TwinOptions& options, const std::string& reason = "") {
  try {
    expectTwinsAgree({snippet}, options);
    ADD_FAILURE() << snippet << " is not refused";
  } catch (const Error& error) {
    EXPECT_EQ(error.kind(), ErrorKind::Unsupported);
    EXPECT_THAT(error.what(), testing::AllOf(testing::HasSubstr(snippet.substr(0, snippet.find(' '))),
                                             testing::HasSubstr("kernel k0"), testing::HasSubstr(reason)));
  }
}

constexpr uint32_t overTheLimit = 150 * 1024;
constexpr auto keepingDenormals = ".amdhsa_float_denorm_mode_32 3";

const Snippets newInMemory = spelled({
    "ds_read_b64_tr_{b16,b8,b4} {v[32:33],a[2:3]}, v3 offset:1040",
    "ds_read_b96_tr_b6 v[32:34], v3",
    "v_mov_b32 v32, v2\nds_read_b64_tr_b16 v[32:33], v32",
    "buffer_load_dwordx{3,4} v1, s[8:11], 0 offen{, offset:48 nt} lds",
    "v_sub_u32 v32, 4, v1\nbuffer_load_dwordx4 v32, s[8:11], 0 offen lds",
    "v_lshlrev_b32 v32, 3, v1\nbuffer_load_dwordx4 v32, s[8:11], 8 offen sc1 lds",
    "s_or_b32 s9, s9, 0x80000\ns_mov_b32 s11, 0x800000\nbuffer_load_dwordx4 v1, s[8:11], 0 offen lds",
    "buffer_load_dwordx4 off, s[8:11], 16 lds",
    "global_load_lds_dwordx{3,4} v1, s[8:9] offset:32",
    "v_mad_u64_u32 v[6:7], s[2:3], v0, 24, s[8:9]\nglobal_load_lds_dwordx4 v[6:7], off",
});

TEST(Gfx950ToGfx942, EveryInstructionThatDiffers) {
  const Differences differences("gfx950", "gfx942");
  expectTwinsAgree(differences.arithmetic, {.directives = keepingDenormals});
  expectTwinsAgree(differences.products, {.data = Data::Factors});
  // These have tests of their own.
  EXPECT_EQ(differences.others,
            spelled({"buffer_atomic_pk_add_bf16", "ds_read_{b64_tr_b16,b64_tr_b4,b64_tr_b8,b96_tr_b6}",
                     "global_load_lds_dwordx{3,4}", "v_mfma_ld_scale_b32"}));
  expectRefused("v_mfma_ld_scale_b32 v64, v96", {});
}

TEST(Gfx950ToGfx942, Memory) {
  expectTwinsAgree(newInMemory);
  expectTwinsAgree(
      spelled({"v_and_b32 v33, 0xf0, v3\nbuffer_atomic_pk_add_bf16 v32, v33, s[8:11], 0 offen{, offset:4000 sc0}"}));
}

TEST(Gfx950ToGfx942, EveryTruthTable) {
  Snippets snippets(4);
  for (unsigned table = 0; table < 256; ++table)
    snippets[table / 64] += fmt::format("v_bitop3_b32 v{}, v128, v129, v130 bitop3:{}\n", 32 + table % 64, table);
  expectTwinsAgree(snippets);
}

TEST(Gfx950ToGfx942, OperandsAndModifiers) {
  expectTwinsAgree(spelled({
                       "v_bitop3_b32 v64, {s12,-5,1.0}, v64, v96 bitop3:{0x6c,0xe8}",
                       "v_bitop3_b16 v32, v64, s12, v32 bitop3:0x96 op_sel:[1,0,1,{0,1}]",
                       "v_ashr_pk_i8_i32 v32, s12, v96, 20 op_sel:[0,0,0,1]",
                       "v_prng_b32 v32, {s12,0x87654321,v64 row_shr:3 bank_mask:5,v32 wave_ror:1 bound_ctrl:1}",
                       "v_prng_b32_sdwa v32, sext(v64) dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1",
                       "v_cvt_f32_bf16 v32, {-|v64| clamp,1.0,v64 src0_sel:WORD_1,-v64 row_mirror}",
                       "v_cvt_pk_{bf16,f16}_f32 v64, -v64, {|s12|,0.5 clamp}",
                       "v_minimum3_f32 v32, -v64, |s12|, 2.0 clamp",
                       ("v_pk_maximum3_f16 v32, v64, v96, 1.0 op_sel:[1,0,0] op_sel_hi:[0,1,0] neg_lo:[0,1,0] "
                        "neg_hi:[1,0,1]{, clamp}"),
                       "v_dot2_f32_bf16 v32, v64, {s12,1.0}, v128 neg_lo:[1,0,1] neg_hi:[0,1,0]",
                       "v_dot2c_f32_bf16 v32, {0x3f804000,v64}, v96",
                       "v_dot2c_f32_bf16 v32, v64, v96 row_shl:1",
                       "v_permlane{16,32}_swap_b32_e64 v32, {v64 fi:1,v64 bound_ctrl:1,v32}",
                       "v_cvt_f32_fp8 v32, v64 src0_sel:BYTE_2",
                       "v_cvt_pk_f32_bf8 v[64:65], v64{, src0_sel:WORD_1}",
                       "v_cvt_pk_fp8_f32 v64, -v64, |v96| op_sel:[0,0,1]",
                       "v_cvt_sr_bf8_f32 v32, v64, v96 op_sel:[0,0,1,1]",
                       "v_cvt_sr_bf16_f32 v32, -v64, s12 op_sel:[0,0,1]",
                       "v_cvt_scalef32_f16_fp8 v32, v64, 2.0 op_sel:[1,1,1]",
                       "v_cvt_scalef32_pk_f32_fp4 v[96:97], v97, v96 op_sel:[0,1,0]",
                       "v_cvt_scalef32_pk_bf16_fp8 v32, v64, s12 op_sel:[1,0,0]",
                       "v_cvt_scalef32_pk_fp4_f32 v32, v64, -v96, 1.0 op_sel:[0,0,0,1]",
                       "v_cvt_scalef32_pk_bf8_f16 v32, -|v64|, 0.5 op_sel:[0,0,1]",
                   }),
                   {.directives = keepingDenormals});
}

TEST(Gfx950ToGfx942, Modes) {
  const Snippets snippets = spelled({
      "v_cvt_{pk_fp8,pk_bf8,pk_f16,pk_bf16,sr_f16,sr_bf16}_f32 v32, v64, v96",
      "v_cvt_scalef32_pk_{f16_bf8,bf16_fp8,fp8_bf16} v32, v64, v96",
      "v_cvt_scalef32_pk_fp4_f32 v32, v64, v96, v128",
      "v_cvt_f32_fp8 v32, v64",
      "v_dot2_f32_bf16 v32, v64, v96, v128",
  });
  expectTwinsAgree(snippets, {.directives = ".amdhsa_fp16_overflow 1\n.amdhsa_float_denorm_mode_16_64 0\n"
                                            ".amdhsa_float_round_mode_32 3\n.amdhsa_float_round_mode_16_64 1"});
  Snippets changing;
  for (const std::string& snippet : snippets)
    changing.push_back("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 8), 0x36\n"
                       "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1\n" +
                       snippet);
  expectTwinsAgree(changing);
}

TEST(Gfx950ToGfx942, FormsOfProducts) {
  Snippets snippets = spelled({
      "v_mfma_f32_16x16x32_f16 v[32:35], v[32:35], a[0:3], {1.0,v[36:39] blgp:3}",
      "v_mfma_f32_16x16x32_bf16 a[0:3], a[4:7], a[0:3], a[8:11]",
      "v_mfma_f32_16x16x32_fp8_bf8 a[0:3], a[2:3], v[64:65], a[8:11] blgp:1",
      "v_mfma_f32_16x16x128_f8f6f4 v[32:35], v[32:39], a[0:7], 0 blgp:1",
      "v_mfma_f32_32x32x64_f8f6f4 a[0:15], v[64:67], v[96:103], a[0:15] cbsz:4",
      "v_mfma_scale_f32_16x16x128_f8f6f4 v[32:35], v[64:71], v[96:103], 0, v160, v161 op_sel:[0,1,0] op_sel_hi:[0,1,0]",
      "v_smfmac_f32_16x16x64_f16 v[32:35], v[64:67], v[96:103], v128 {,cbsz:1 }abid:1",
      "v_smfmac_f32_32x32x32_fp8_bf8 a[0:15], v[64:65], v[96:99], v128 abid:1",
  });
  constexpr unsigned dwords[] = {8, 8, 6, 6, 4};
  for (const auto& [a, b] : {std::pair{0, 4}, {4, 1}, {1, 2}, {3, 0}, {2, 3}, {2, 4}, {4, 4}})
    for (const auto& [shape, last] : {std::pair{"16x16x128", 35}, {"32x32x64", 47}})
      snippets.push_back(
          fmt::format("v_mfma_scale_f32_{0}_f8f6f4 v[32:{1}], v[64:{2}], v[96:{3}], v[32:{1}], v160, v161 "
                      "op_sel:[1,0,0] op_sel_hi:[0,1,0] cbsz:{4} blgp:{5}",
                      shape, last, 63 + dwords[a], 95 + dwords[b], a, b));
  expectTwinsAgree(snippets, {.data = Data::Factors});
}

TEST(Gfx950ToGfx942, WithNoRegisterToSpare) {
  const Snippets snippets{
      "v_mfma_scale_f32_16x16x128_f8f6f4 v[32:35], v[64:71], v[96:99], v[32:35], v160, v161 blgp:4",
      "v_cvt_pk_bf16_f32 v64, v65, v96\nv_permlane16_swap_b32 v97, v98",
      "buffer_load_dwordx4 v1, s[8:11], 0 offen lds\ns_waitcnt 0\nds_read_b64_tr_b16 v[64:65], v3",
  };
  for (const uint32_t ldsBytes : {8192U, overTheLimit})
    expectTwinsAgree(snippets, {.data = Data::Factors, .ldsBytes = ldsBytes, .crowded = true});
}

TEST(VirtualLds, EveryInstructionOfLds) {
  Snippets snippets = newInMemory, refused;
  for (const isa::CatalogEntry& entry : isa::catalogOf(*target::findTarget("gfx950"))) {
    if (!entry.mnemonic.starts_with("ds_") || entry.mnemonic.contains("_gws_"))
      continue;
    std::string text = entry.sample.text;
    const bool isPair = isa::containsAny(entry.mnemonic, {"2_", "2st64"}) && !entry.mnemonic.contains("32_");
    if (!isa::containsAny(entry.mnemonic, {"addtid", "append", "consume", "nop"}))
      text = replaced(text, "v64", "v3") + (isPair ? " offset0:3 offset1:1" : " offset:24");
    const bool lacks = isa::containsAny(entry.mnemonic, {"append", "consume", "wrxchg2", "condxchg"}) ||
                       (entry.mnemonic.ends_with("64") && isa::containsAny(entry.mnemonic, {"rsub", "mskor"})) ||
                       (entry.mnemonic.starts_with("ds_cmpst") && entry.mnemonic.ends_with("f64"));
    (lacks ? refused : snippets).push_back(text);
  }
  for (std::string& snippet : spelled({
           "v_mov_b32 v32, v3\nds_read2_b64 v[32:35], v32 offset0:9 offset1:2",
           "ds_write2_b32 v3, v64, v96 offset0:5 offset1:5",
           "ds_read_b128 a[0:3], v3 offset:3200",
           "ds_write_b64 v3, a[4:5] offset:3200",
           "ds_add_rtn_u32 a0, v3, a1",
           "ds_read_b32 v33, v2\ns_waitcnt 0\nds_cmpst_rtn_{b32,f32} v32, v2, v33, v96",
           "v_sub_u32 v32, v1, 64\nds_write_b32 v32, v64 offset:64\nds_read_b32 v33, v1",
           "buffer_load_{dword,sbyte} v1, s[8:11], 0 offen offset:4 lds",
           "global_load_lds_ushort v1, s[8:9]",
           ("s_mov_b64 s[2:3], src_shared_base\nv_mad_u64_u32 v[6:7], s[0:1], v0, 16, s[8:9]\nv_mov_b32 v8, s3\n"
            "v_cndmask_b32 v6, v6, v3, vcc\nv_cndmask_b32 v7, v7, v8, vcc\nds_nop\nflat_"
            "{load_dwordx4 v[32:35],atomic_add v32}, v[6:7]"),
       }))
    snippets.push_back(snippet.contains("flat_atomic") ? snippet + ", v64 offset:8 sc0" : std::move(snippet));
  expectTwinsAgree(snippets, {.ldsBytes = overTheLimit, .directives = keepingDenormals});
  EXPECT_EQ(refused.size(), 13);
  for (const std::string& snippet : refused)
    expectRefused(snippet, {.ldsBytes = overTheLimit}, "virtual LDS");
}

TEST(Gfx942ToGfx950, EveryInstructionThatDiffers) {
  const Differences differences("gfx942", "gfx950");
  expectTwinsAgree(differences.arithmetic, {.from = "gfx942", .to = "gfx950"});
  expectTwinsAgree(differences.products, {.from = "gfx942", .to = "gfx950", .data = Data::Factors});
  EXPECT_EQ(differences.others, Snippets{});
}

TEST(ToGenericCdna, NeedsNeitherKindOfFp8) {
  for (const char* from : {"gfx942", "gfx950"})
    expectTwinsAgree({"v_cvt_pk_fp8_f32 v32, v64, v96\nv_cvt_f32_bf8 v33, v128"},
                     {.from = from, .to = "gfx9-4-generic"});
}

TEST(Gfx90aToGfx942, EveryInstructionThatDiffers) {
  const TwinOptions options{.from = "gfx90a"};
  Differences differences("gfx90a", "gfx942");
  for (std::string& snippet : spelled({
           "v_mad_f32 v64, -v64, |s12|, 0.5 clamp",
           "v_mac_f32 v32, v64, v96 row_shr:1",
           "v_madak_f32 v32, v64, v96, 0x40490fdb",
           "v_madmk_f32 v32, v64, 0x40490fdb, v96",
           "global_load_dword v32, v1, s[8:9] {glc,glc slc}",
           "buffer_store_dwordx2 v[64:65], v1, s[8:11], 0 offen offset:4{, slc}",
           "global_atomic_add v32, v1, v64, s[8:9] glc\nbuffer_atomic_or v33, v1, s[8:11], 0 offen",
           "buffer_load_dword v1, s[8:11], 0 offen glc lds\nglobal_load_dword v1, s[8:9] offset:256 lds",
           "buffer_wbl2\nbuffer_invl2\nbuffer_wbinvl1\nbuffer_wbinvl1_vol",
       }))
    differences.arithmetic.push_back(std::move(snippet));
  expectTwinsAgree(differences.arithmetic, {.from = "gfx90a", .directives = keepingDenormals});
  differences.products.emplace_back("v_mfma_f32_16x16x2bf16 a[0:15], v64, a3, 0 cbsz:1 abid:1 blgp:2");
  expectTwinsAgree(differences.products, {.from = "gfx90a", .data = Data::Factors});

  std::erase_if(differences.others, [](const std::string& name) { return name.starts_with("image_"); });
  EXPECT_EQ(differences.others, spelled({"buffer_{invl2,store_lds_dword,wbinvl1,wbinvl1_vol}"}));
  expectRefused("v_mfma_f64_4x4x4f64 v[32:33], v[64:65], v[96:97], v[128:129] blgp:5", options, "negation");
  expectRefused("image_load v32, v64, s[16:23] dmask:1", options);
  expectRefused("buffer_store_lds_dword s[8:11], 0 lds", options);
}

TEST(Gfx1150ToGfx1100, EveryInstructionThatDiffers) {
  const Differences differences("gfx1150", "gfx1100");
  Snippets snippets = spelled({
      "v_mad_{u64_u32,i64_i32} v[64:65], null, v64, v96, v[128:129]",
      "v_add_f32_e64_dpp v32, v64, {-|s12|,2.0} row_shr:1",
      "v_add_f16_e64_dpp v32.l, v64.h, {s12,2.0} dpp8:[7,6,5,4,3,2,1,0]",
      "v_cmp_lt_u32_e64_dpp vcc, v64, s12 row_shl:2",
  });
  // A scalar instruction has one lane, so each is repeated on other numbers.
  for (const std::string& sample : differences.arithmetic) {
    std::string& text = snippets.emplace_back("s_mov_b32 s32, s12\n");
    for (unsigned lane = 0; lane < 12; ++lane)
      text += fmt::format("v_readlane_b32 s8, v64, {0}\nv_readlane_b32 s16, v65, {0}\nv_readlane_b32 s2, v{1}, {0}\n"
                          "{2}\ns_cselect_b32 s0, 1, 0\nv_writelane_b32 v32, s32, {0}\nv_writelane_b32 v33, s0, {0}\n",
                          lane, 65 + lane % 3, sample);
  }
  expectTwinsAgree(snippets, {.from = "gfx1150", .to = "gfx1100"});
  EXPECT_EQ(differences.products.size() + differences.others.size(), 0);
}

TEST(WithinRdna, NothingElseDiffers) {
  std::map<std::string_view, Snippets> byFamily;
  for (const char* name : {"gfx1030", "gfx10-3-generic", "gfx1100", "gfx11-generic", "gfx1201", "gfx12-generic"}) {
    Snippets texts;
    for (const isa::CatalogEntry& entry : isa::catalogOf(*target::findTarget(name)))
      texts.push_back(entry.sample.text);
    EXPECT_TRUE(byFamily.try_emplace(target::findTarget(name)->generic, texts).first->second == texts) << name;
  }
}

} // namespace
} // namespace drywave::test
