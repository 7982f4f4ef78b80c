// Each twin has the weakest wait that the manuals allow.
#include "specimens.h"

#include <gtest/gtest.h>

namespace drywave::test {
namespace {

constexpr Specimen scalarLoads[] = {
    {"no_wait_for_a_scalar_load", "gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100", R"(
      s_load_dword s2, s[0:1], 0
    + s_waitcnt lgkmcnt(0)
      v_mov_b32 v0, s2  // wait/early-read
    )"},
    {"two_scalar_loads_and_a_wait_for_one", "gfx90a gfx942 gfx1030 gfx1100", R"(
      s_load_dword s2, s[0:1], 0
      s_load_dword s3, s[0:1], 4
    - s_waitcnt lgkmcnt(1)
    + s_waitcnt lgkmcnt(0)
      s_add_u32 s4, s2, 1  // wait/early-read
    )"},
    {"two_scalar_loads_and_kmcnt", "gfx1201 gfx1250", R"(
      s_load_b32 s2, s[0:1], 0
      s_load_b32 s3, s[0:1], 4
    - s_wait_kmcnt 1
    + s_wait_kmcnt 0
      s_add_co_u32 s4, s2, 1  // wait/early-read
    )"},
    {"scalar_loads_into_one_register", "gfx942 gfx1100", R"(
      s_load_dword s2, s[0:1], 0
    + s_waitcnt lgkmcnt(0)
      s_load_dword s2, s[0:1], 4  // wait/early-overwrite
    )"},
    {"scalar_load_counted_as_younger_than_lds", "gfx942 gfx1030", R"(
      ds_read_b32 v1, v0
    - s_load_dword s2, s[0:1], 0
    + ds_read_b32 v2, v0 offset:4
      s_waitcnt lgkmcnt(1)
      v_mov_b32 v3, v1  // wait/early-read
    )"},
    {"branch_on_a_loaded_vcc", "gfx942", R"(
      s_load_dwordx2 vcc, s[0:1], 0
    + s_waitcnt lgkmcnt(0)
      s_cbranch_vccz 1f  // wait/early-read
      v_mov_b32 v0, 0
      1:
    )"},
    {"answer_to_a_message", "gfx1100", R"(
      s_sendmsg_rtn_b64 s[2:3], sendmsg(MSG_RTN_GET_REALTIME)
    + s_waitcnt lgkmcnt(0)
      v_mov_b32 v0, s3  // wait/early-read
    )"},
};

constexpr Specimen vectorLoads[] = {
    {"count_off_by_one", "gfx908 gfx90a gfx942 gfx950 gfx1030 gfx1100", R"(
      global_load_dwordx4 v[4:7], v[0:1], off
      global_load_dword v8, v[0:1], off offset:16
    - s_waitcnt vmcnt(2)
    + s_waitcnt vmcnt(1)
      v_mov_b32 v2, v7  // wait/early-read
    )"},
    {"wrong_counter", "gfx942 gfx1100", R"(
      buffer_load_dword v1, v0, s[0:3], 0 offen
    - s_waitcnt lgkmcnt(0)
    + s_waitcnt vmcnt(0)
      ds_write_b32 v0, v1  // wait/early-read
    )"},
    {"overwritten_in_flight", "gfx90a gfx1030", R"(
      global_load_dword v2, v[0:1], off
    + global_load_dword v2, v[0:1], off offset:4
    + s_waitcnt vmcnt(0)
      v_mov_b32 v2, 0  // wait/early-overwrite
    )"},
    {"stores_count_only_on_gfx9", "gfx1030 gfx1100", R"(
      global_load_dword v2, v[0:1], off
      global_store_dword v[0:1], v3, off
    - s_waitcnt vmcnt(1)
    + s_waitcnt vmcnt(0)
      v_mov_b32 v4, v2  // wait/early-read
    )"},
    {"store_before_and_not_after", "gfx90a gfx950", R"(
    - global_store_dword v[0:1], v3, off
      global_load_dword v2, v[0:1], off
    + global_store_dword v[0:1], v3, off
      s_waitcnt vmcnt(1)
      v_mov_b32 v4, v2  // wait/early-read
    )"},
    {"result_of_an_atomic", "gfx942", R"(
    - buffer_atomic_add v1, v0, s[0:3], 0 offen sc0
    + buffer_atomic_add v1, v0, s[0:3], 0 offen
      v_mov_b32 v2, v1  // wait/early-read
    )"},
    {"accumulator_in_flight", "gfx90a", R"(
      global_load_dwordx4 a[0:3], v[0:1], off
    + s_waitcnt vmcnt(0)
      v_mfma_f32_16x16x4f32 a[0:3], v2, v3, a[0:3]  // wait/early-read
    )"},
    {"destination_that_is_read", "gfx1100", R"(
      global_load_b32 v3, v[0:1], off
    + s_waitcnt vmcnt(0)
      v_dual_mov_b32 v4, v5 :: v_dual_fmac_f32 v3, v6, v7  // wait/early-read
    )"},
    {"half_of_a_register", "gfx1201", R"(
      global_load_d16_hi_b16 v2, v[0:1], off
    - v_add_f32 v3, v2, v2  // wait/early-read
    + global_store_b16 v[0:1], v2, off
    )"},
    {"more_loads_than_the_counter_holds", "gfx942", R"(
      ds_read_b32 v1, v0
    - .rept 14
    + .rept 15
      ds_read_b32 v2, v0
      .endr
      v_mov_b32 v3, v1  // wait/early-read
    )"},
    {"flat_loads_are_not_in_order", "gfx90a gfx942", R"(
      flat_load_dword v2, v[0:1]
      flat_load_dword v3, v[0:1] offset:4
    - s_waitcnt vmcnt(1) lgkmcnt(1)
    + s_waitcnt vmcnt(0) lgkmcnt(0)
      v_mov_b32 v4, v2  // wait/early-read
    )"},
    {"flat_load_may_be_from_lds", "gfx942 gfx1030 gfx1100", R"(
      flat_load_dword v2, v[0:1]
    - s_waitcnt vmcnt(0)
    + s_waitcnt vmcnt(0) lgkmcnt(0)
      v_mov_b32 v4, v2  // possible wait/early-read
    )"},
    {"flat_load_overtaken_by_a_global_one", "gfx90a gfx1030", R"(
      flat_load_dword v2, v[0:1]
    + s_waitcnt lgkmcnt(0)
      global_load_dword v2, v[0:1], off  // wait/early-overwrite
    )"},
    {"sample_and_load_into_one_register", "gfx1030 gfx1100", R"(
    - image_sample_lz v2, v[0:1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D
    + image_load v2, v[0:1], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D
      global_load_dword v2, v[0:1], off  // wait/early-overwrite
    )"},
};

constexpr Specimen splitCounters[] = {
    {"samples_have_their_own_counter", "gfx1201", R"(
      image_sample_lz v[4:7], [v0, v1], s[0:7], s[8:11] dmask:15 dim:SQ_RSRC_IMG_2D
    - s_wait_loadcnt 0
    + s_wait_samplecnt 0
      v_mov_b32 v2, v6  // wait/early-read
    )"},
    {"lds_and_scalar_counters_are_apart", "gfx1201 gfx1250", R"(
      ds_load_b32 v1, v0
    - s_wait_kmcnt 0
    + s_wait_dscnt 0
      v_mov_b32 v2, v1  // wait/early-read
    )"},
    {"halves_of_a_combined_wait", "gfx1201 gfx1250", R"(
      global_load_b32 v2, v[0:1], off
      ds_load_b32 v3, v0
      ds_load_b32 v4, v0 offset:4
    - s_wait_loadcnt_dscnt 0x100
    + s_wait_loadcnt_dscnt 0x001
      v_add_f32 v5, v2, v3  // wait/early-read
    )"},
    {"loads_write_in_any_order", "gfx1201 gfx1250", R"(
      global_load_b32 v2, v[0:1], off
    + s_wait_loadcnt 0
      global_load_b32 v2, v[0:1], off offset:4  // wait/early-overwrite
    )"},
    {"asynchronous_loads_count_apart", "gfx1250", R"(
      global_load_b32 v2, v[0:1], off
    - global_load_async_to_lds_b32 v3, v[0:1], off
    + global_load_b32 v3, v[0:1], off
      s_wait_loadcnt 1
      v_mov_b32 v4, v2  // wait/early-read
    )"},
    {"register_in_another_bank", "gfx1250", R"(
      s_set_vgpr_msb 0x40
      global_load_b32 v2, v[0:1], off
    - s_set_vgpr_msb 0x01
    + s_set_vgpr_msb 0x00
      v_mov_b32 v4, v2  // wait/early-read
    )"},
};

constexpr Specimen paths[] = {
    {"wait_that_a_branch_skips", "gfx942 gfx1100", R"(
      global_load_dword v2, v[0:1], off
    + s_waitcnt vmcnt(0)
      s_cbranch_scc0 1f
    - s_waitcnt vmcnt(0)
      v_mov_b32 v3, v2
      1: v_mov_b32 v4, v2  // wait/early-read
    )"},
    {"prefetch_round_a_loop", "gfx950 gfx1030", R"(
      global_load_dword v2, v[0:1], off
      global_load_dword v3, v[0:1], off
      1: s_waitcnt vmcnt(1)
      v_add_f32 v4, v4, v2  // wait/early-read
      global_load_dword v2, v[0:1], off
    + global_load_dword v3, v[0:1], off
      s_sub_u32 s0, s0, 1
      s_cbranch_scc0 1b
    )"},
    {"after_a_long_branch", "gfx90a gfx1100", R"(
      global_load_dword v2, v[0:1], off
      s_getpc_b64 s[2:3]
      1: s_add_u32 s2, s2, 2f - 1b
      s_addc_u32 s3, s3, 0
      s_setpc_b64 s[2:3]
      .long 0xffffffff
      2:
    + s_waitcnt vmcnt(0)
      v_mov_b32 v3, v2  // wait/early-read
    )"},
    {"load_left_by_a_subroutine", "gfx942", R"(
      s_call_b64 s[30:31], 1f
      v_mov_b32 v3, 0
      s_waitcnt vmcnt(0)
      global_load_dword v3, v[0:1], off
      s_call_b64 s[30:31], 1f
    - s_waitcnt vmcnt(2)
    + s_waitcnt vmcnt(1)
      v_mov_b32 v4, v3  // wait/early-read
      s_endpgm
      1: global_load_dword v2, v[0:1], off
      s_setpc_b64 s[30:31]
    )"},
    {"return_and_not_a_tail_call", "gfx942", R"(
      s_call_b64 s[30:31], 1f
      v_mov_b32 v2, 0  // wait/early-overwrite
      s_endpgm
      1: global_load_dword v2, v[0:1], off
    - s_setpc_b64 s[30:31]
    + s_setpc_b64 s[0:1]
    )"},
    {"return_to_two_places", "gfx942", R"(
      s_getpc_b64 s[2:3]
      s_add_u32 s2, s2, 12
      s_addc_u32 s3, s3, 0
      s_branch 1f
    - s_add_u32 s2, s2, s4
    - s_branch 1f
      s_endpgm
    - 1: s_setpc_b64 s[2:3]  // possible wait/unchecked-code
    + 1: s_setpc_b64 s[2:3]
    )"},
    {"jump_through_a_table", "gfx942", R"(
    - s_setpc_b64 s[2:3]  // possible wait/unchecked-code
    + s_branch 1f
      .long 0xffffffff
      1:
    )"},
};

constexpr Specimen barriers[] = {
    {"lds_write_at_a_barrier", "gfx90a gfx950 gfx1030 gfx1100", R"(
      ds_write_b32 v0, v1
      ds_read_b32 v3, v0
    + s_waitcnt lgkmcnt(1)
      s_barrier  // wait/lds-write-at-barrier
      ds_read_b32 v2, v4
    )"},
    {"lds_write_at_a_signal", "gfx1201 gfx1250", R"(
      ds_store_b32 v0, v1
    + s_wait_dscnt 0
      s_barrier_signal -1  // wait/lds-write-at-barrier
    - s_wait_dscnt 0
      s_barrier_wait -1
      ds_load_b32 v2, v4
    )"},
    {"lds_write_perhaps_for_a_later_barrier", "gfx942", R"(
      ds_write_b32 v0, v1
      s_barrier  // possible wait/lds-write-at-barrier
    - ds_read_b32 v2, v4
      s_waitcnt lgkmcnt(0)
      s_barrier
      ds_read_b32 v3, v4
    )"},
};

constexpr Specimen inlineWaits[] = {
    {"load_in_inline_assembly", "gfx90a gfx942 gfx1030 gfx1100", R"hip(
      int value;
    - asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(data + 1));
    + asm volatile("global_load_dword %0, %1, off\ns_waitcnt vmcnt(0)" : "=v"(value) : "v"(data + 1));
      *data = value;  // wait/early-read
    )hip"},
    {"barrier_with_no_fence", "gfx942 gfx1201", R"hip(
      __attribute__((shared)) int slots[256];
      const unsigned thread = __builtin_amdgcn_workitem_id_x();
      slots[thread] = thread;
    + __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
      __builtin_amdgcn_s_barrier();  // wait/lds-write-at-barrier
      data[thread] = slots[255 - thread];
    )hip"},
};

TEST(Wait, ScalarLoads) { expectMarkedFindings(scalarLoads, assemblySpecimens()); }
TEST(Wait, VectorLoads) { expectMarkedFindings(vectorLoads, assemblySpecimens()); }
TEST(Wait, SplitCounters) { expectMarkedFindings(splitCounters, assemblySpecimens()); }
TEST(Wait, EveryPath) { expectMarkedFindings(paths, assemblySpecimens()); }
TEST(Wait, Barriers) { expectMarkedFindings(barriers, assemblySpecimens()); }
TEST(Wait, InHip) { expectMarkedFindings(inlineWaits, hipSpecimens("int* data")); }

} // namespace
} // namespace drywave::test
