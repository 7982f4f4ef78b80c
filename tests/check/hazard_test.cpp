// Each faulty kernel is one wait state short, by the manuals' tables or by what LLVM emits, unless it has none at all.
#include "specimens.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

constexpr Specimen gfx9[] = {
    {"sgpr_for_memory", "gfx908 gfx90a gfx942 gfx950", R"(
      v_readfirstlane_b32 s4, v0
    - s_nop 3
    + s_nop 4
      buffer_load_dword v1, off, s[0:3], s4  // hazard/memory-sgpr
    )"},
    {"dpp_source", "gfx908 gfx942", R"(
      v_add_f32 v1, v0, v0
      v_mov_b32 v5, 0
    + v_mov_b32 v6, 0
      v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf  // hazard/dpp
    )"},
    {"exec_for_dpp", "gfx90a", R"(
      v_cmpx_lt_u32 vcc, v0, v1
    - s_nop 3
    + s_nop 4
      v_mov_b32_dpp v2, v3 row_shr:1 row_mask:0xf bank_mask:0xf  // hazard/exec
    )"},
    {"vcc_for_division", "gfx90a gfx950", R"(
      v_div_scale_f32 v1, vcc, v2, v3, v2
    - s_nop 2
    + s_nop 3
      v_div_fmas_f32 v4, v5, v6, v7  // hazard/division
    )"},
    {"lane_select", "gfx90a gfx942", R"(
      v_readfirstlane_b32 s4, v0
    - s_nop 2
    + s_nop 3
      v_readlane_b32 s5, v1, s4  // hazard/lane-select
    )"},
    {"vccz_as_data", "gfx90a", R"(
      v_cmp_lt_u32 vcc, v0, v1
    - s_nop 3
    + s_nop 4
      v_mov_b32 v2, src_vccz  // hazard/zero-flag
    )"},
    {"m0_for_a_load_to_lds", "gfx942 gfx950", R"(
      s_mov_b32 m0, s4
    + s_nop 0
      global_load_lds_dword v[0:1], off  // hazard/m0
    )"},
    {"mode_read_back", "gfx942", R"(
      s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0
    + s_getreg_b32 s2, hwreg(HW_REG_STATUS)
      s_nop 0
      s_getreg_b32 s1, hwreg(HW_REG_MODE)  // hazard/hardware-register
    )"},
    {"data_of_a_wide_store", "gfx942 gfx950", R"(
      global_store_dwordx4 v[0:1], v[4:7], off
      v_mov_b32 v0, 0
    + s_nop 0
      v_mov_b32 v7, 0  // hazard/store-data
    )"},
    {"wide_store_with_no_scalar_offset", "gfx90a", R"(
    - buffer_store_dwordx4 v[4:7], off, s[0:3], 0
    + buffer_store_dwordx4 v[4:7], off, s[0:3], s4
      v_mov_b32 v4, 0  // hazard/store-data
    )"},
    {"sgpr_as_a_constant", "gfx942 gfx950", R"(
      v_add_co_u32 v1, s[4:5], v0, v0
    - v_mov_b32 v2, s4  // hazard/valu-sgpr
    + v_addc_co_u32 v2, s[4:5], v0, v0, s[4:5]
    )"},
    {"transcendental_result", "gfx942 gfx950", R"(
      v_exp_f32 v1, v0
    - v_add_f32 v2, v1, v1  // hazard/transcendental
    + v_rcp_f32 v2, v1
    )"},
    {"result_in_the_high_half", "gfx942", R"(
    - v_cvt_f16_f32_sdwa v1, v0 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:DWORD
    + v_cvt_f16_f32_sdwa v1, v0 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:DWORD
      v_or_b32 v2, v1, v3  // hazard/shifted-result
    )"},
    {"lane_read_at_once", "gfx942", R"(
      v_mov_b32 v1, v0
    + s_nop 0
      v_readfirstlane_b32 s0, v1  // hazard/lane-read
    )"},
    {"lanes_swapped_at_once", "gfx950", R"(
      v_mov_b32 v1, v0
    - s_nop 0
    + s_nop 1
      v_permlane32_swap_b32 v1, v2  // hazard/lane-read
    )"},
    {"dot_product", "gfx90a gfx942", R"(
      v_dot2_f32_f16 v1, v2, v3, v1
      v_dot2_f32_f16 v1, v4, v5, v1
    - s_nop 1
    + s_nop 2
      v_mov_b32 v6, v1  // hazard/dot-result
    )"},
    {"shortest_of_two_paths", "gfx942", R"(
      v_readfirstlane_b32 s4, v0
    + s_nop 3
      s_cbranch_scc0 1f
      s_nop 7
      1: global_load_dword v1, v0, s[4:5]  // hazard/memory-sgpr
    )"},
    {"round_a_loop", "gfx90a", R"(
      1: v_mov_b32_dpp v2, v1 row_shr:1 row_mask:0xf bank_mask:0xf  // hazard/dpp
      v_add_f32 v1, v1, v2
    + s_nop 0
      s_cbranch_scc0 1b
    )"},
};

constexpr Specimen matrixCores[] = {
    {"result_read_at_once", "gfx908 gfx90a gfx942 gfx950", R"(
      v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
    + s_nop 7
    + s_nop 2
      v_accvgpr_read_b32 v4, a2  // hazard/matrix-result
    )"},
    {"result_stored_on_cdna3", "gfx942", R"(
      v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0
    - s_nop 9
    + s_nop 10
      global_store_dword v[4:5], v31, off  // hazard/matrix-result
    )"},
    {"result_stored_on_cdna4", "gfx950", R"(
      v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0
    - s_nop 10
    + s_nop 11
      global_store_dword v[4:5], v31, off  // hazard/matrix-result
    )"},
    {"eight_bit_inputs_take_longer", "gfx950", R"(
    - v_mfma_f32_16x16x128_f8f6f4 v[16:19], v[0:7], v[8:11], 0 blgp:4
    + v_mfma_f32_16x16x128_f8f6f4 v[16:19], v[0:3], v[8:11], 0 cbsz:4 blgp:4
      s_nop 7
      v_mov_b32 v20, v16  // hazard/matrix-result
    )"},
    {"products_between_take_their_time", "gfx942", R"(
      v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], 0
      v_mfma_f32_32x32x8_f16 v[32:47], v[0:1], v[2:3], 0
    - s_nop 1
    + s_nop 2
      v_mov_b32 v4, v16  // hazard/matrix-result
    )"},
    {"accumulator_that_overlaps", "gfx90a gfx942", R"(
      v_mfma_f32_16x16x16f16 a[0:3], v[0:1], v[2:3], a[0:3]
    - v_mfma_f32_16x16x16f16 a[8:11], v[0:1], v[2:3], a[2:5]  // hazard/matrix-result
    + v_mfma_f32_16x16x16f16 a[8:11], v[0:1], v[2:3], a[0:3]
    )"},
    {"input_written_just_before", "gfx908 gfx90a gfx950", R"(
      v_mov_b32 v0, 1.0
    - s_nop 0
    + s_nop 1
      v_mfma_f32_16x16x4f32 a[0:3], v0, v1, a[0:3]  // hazard/matrix-input
    )"},
    {"accumulator_overwritten", "gfx942", R"(
      v_mfma_f32_32x32x8_f16 v[16:31], v[0:1], v[2:3], v[32:47]
    - s_nop 5
    + s_nop 6
      v_mov_b32 v40, 0  // hazard/matrix-overwrite
    )"},
    {"doubles_to_memory", "gfx90a gfx950", R"(
      v_mfma_f64_4x4x4f64 v[4:5], v[0:1], v[2:3], 0
      s_nop 7
    + s_nop 0
      ds_write_b64 v6, v[4:5]  // hazard/matrix-result
    )"},
    {"acc_vgpr_read_back", "gfx908", R"(
      v_accvgpr_write_b32 a0, 0
    - s_nop 1
    + s_nop 2
      v_accvgpr_read_b32 v0, a0  // hazard/acc-vgpr
    )"},
};

constexpr Specimen laterGenerations[] = {
    {"product_of_a_product", "gfx1100 gfx1151", R"(
      v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], v[16:23]
    - s_nop 7
    + v_nop
      v_wmma_f32_16x16x16_f16 v[24:31], v[16:23], v[8:15], v[24:31]  // hazard/matrix-result
    )"},
    {"index_from_a_product", "gfx1201", R"(
      v_wmma_f32_16x16x16_f16 v[16:23], v[0:3], v[4:7], v[16:23]
    + v_nop
      v_swmmac_f32_16x16x32_f16 v[24:31], v[0:3], v[8:15], v16  // hazard/matrix-result
    )"},
    {"permlane_after_cmpx", "gfx1100 gfx1201", R"(
      v_cmpx_lt_u32 v0, v1
    + v_mov_b32 v2, v2
      v_permlane16_b32 v3, v2, 0, 0  // hazard/exec
    )"},
    {"transcendental_on_rdna3", "gfx1100", R"(
      v_rcp_f32 v1, v0
    + s_waitcnt_depctr 0xfff
      v_mul_f32 v2, v1, v0  // possible hazard/transcendental
    )"},
    {"sgpr_that_the_valu_has_read", "gfx1201", R"(
      v_mov_b32 v0, s1
      s_mov_b32 s0, 1
    + s_wait_alu 0xfffe
      s_mov_b32 s2, s0  // possible hazard/sgpr-forwarding
    )"},
    {"sgpr_read_in_an_earlier_turn", "gfx1201", R"(
    + s_mov_b32 s0, 1
      1:
    - s_mov_b32 s0, 1
      v_mov_b32 v0, s0  // possible hazard/sgpr-forwarding
      s_cbranch_scc0 1b
    )"},
    {"beside_a_product", "gfx1250", R"(
      v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], 0
      v_nop
      v_nop
      v_nop
    + v_nop
      v_mov_b32 v24, v16  // hazard/matrix-result
    )"},
    {"input_of_a_running_product", "gfx1250", R"(
      v_wmma_f32_16x16x64_fp8_fp8 v[16:23], v[0:7], v[8:15], 0
    + v_nop
      v_mov_b32 v8, 0  // hazard/matrix-overwrite
    )"},
    {"source_of_a_running_transcendental", "gfx1250", R"(
      v_exp_f32 v1, v0
    + v_nop
      v_mov_b32 v0, 0  // hazard/transcendental
    )"},
};

constexpr Specimen inlineHazards[] = {
    {"mfma_in_inline_assembly", "gfx90a gfx942 gfx950", R"hip(
      typedef float Tile __attribute__((ext_vector_type(4)));
      Tile tile;
      const float input = *data;
    - asm volatile("s_nop 1\nv_mfma_f32_16x16x4f32 %0, %1, %1, 0" : "=&v"(tile) : "v"(input));
    + asm volatile("s_nop 1\nv_mfma_f32_16x16x4f32 %0, %1, %1, 0\ns_nop 7\ns_nop 2" : "=&v"(tile) : "v"(input));
      *data = tile.y;  // hazard/matrix-result
    )hip"},
};

TEST(Hazard, Gfx9) { expectMarkedFindings(gfx9, assemblySpecimens()); }
TEST(Hazard, MatrixCores) { expectMarkedFindings(matrixCores, assemblySpecimens()); }
TEST(Hazard, LaterGenerations) { expectMarkedFindings(laterGenerations, assemblySpecimens()); }
TEST(Hazard, InHip) { expectMarkedFindings(inlineHazards, hipSpecimens("float* data")); }

} // namespace
} // namespace drywave::test
