// See smoke.hip. The macros describe the target.
.text
.globl smoke
.p2align 8
.type smoke, @function
smoke:
  s_load_dwordx2 s[2:3], s[0:1], 0
  v_mad_u32_u24 v1, v0, 5, 1
  v_lshlrev_b32 v0, 2, v0
.if .amdgcn.gfx_generation_number >= 12
  s_wait_kmcnt 0
.else
  s_waitcnt lgkmcnt(0)
.endif
  global_store_dword v0, v1, s[2:3]
  s_endpgm
.size smoke, . - smoke

.rodata
.p2align 6
.amdhsa_kernel smoke
  .amdhsa_kernarg_size 8
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_sgpr 4
  .amdhsa_next_free_vgpr 2
#if UNIFIED_VGPR_FILE
  .amdhsa_accum_offset 4
#endif
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - .name: smoke
    .symbol: smoke.kd
    .args:
      - { .value_kind: global_buffer, .address_space: global, .offset: 0, .size: 8 }
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .max_flat_workgroup_size: 64
    .wavefront_size: WAVE_SIZE
    .sgpr_count: 4
    .vgpr_count: 2
.end_amdgpu_metadata
