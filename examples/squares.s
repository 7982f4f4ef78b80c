// Writes i * i to element i, in gfx942 assembly:
//
//     drywave launch examples/squares.s --grid 2 --block 64 --arg out:squares.bin:512
//     od -A d -t u4 squares.bin
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.text
.globl squares
.p2align 8
.type squares, @function
// On entry s[0:1] points at the arguments, s2 is the workgroup's number and v0 the thread's.
squares:
  s_load_dwordx2 s[4:5], s[0:1], 0
  v_lshl_add_u32 v0, s2, 6, v0
  v_mul_lo_u32 v1, v0, v0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v1, s[4:5]
  s_endpgm
.size squares, . - squares

.rodata
.p2align 6
.amdhsa_kernel squares
  .amdhsa_kernarg_size 8
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_sgpr 6
  .amdhsa_next_free_vgpr 2
  .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - .name: squares
    .symbol: squares.kd
    .args:
      - { .name: results, .value_kind: global_buffer, .address_space: global, .offset: 0, .size: 8 }
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .reqd_workgroup_size: [64, 1, 1]
    .max_flat_workgroup_size: 64
    .wavefront_size: 64
    .sgpr_count: 6
    .vgpr_count: 2
.end_amdgpu_metadata
