// A wave does one product of each kind, and stores the results one after another. Each format has an array of its own.
typedef struct {
  uint f16[1024], bf16[1024], fp8[1024], integers[1024], f32[1024];
} Inputs;

#define A(type, array) (*(global const type*)&inputs->array[8 * line])
#define B(type, array) (*(global const type*)&inputs->array[8 * line + 512])
#define C(type, array) (*(global const type*)&inputs->array[16 * lane])
#define STORE(product)                                                                                                 \
  ((global __typeof__(product)*)results)[lane] = product;                                                              \
  results += sizeof(product) / 4 * __builtin_amdgcn_wavefrontsize()

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void products(global const Inputs* inputs, global uint* results, global int* integerResults) {
  const uint lane = __builtin_amdgcn_workitem_id_x();
#if defined(__gfx942__)
  const uint line = lane;
  STORE(__builtin_amdgcn_mfma_f32_32x32x8f16(A(half4, f16), B(half4, f16), C(float16, f32), 0, 0, 0));
  STORE(__builtin_amdgcn_mfma_f32_16x16x16bf16_1k(A(short4, bf16), B(short4, bf16), C(float4, f32), 0, 0, 0));
  STORE(__builtin_amdgcn_mfma_f32_16x16x4bf16_1k(A(short4, bf16), B(short4, bf16), C(float16, f32), 0, 0, 0));
  STORE(__builtin_amdgcn_mfma_f32_16x16x8_xf32(A(float2, f32), B(float2, f32), C(float4, f32), 0, 0, 0));
  STORE(__builtin_amdgcn_mfma_f32_32x32x4_xf32(A(float2, f32), B(float2, f32), C(float16, f32), 0, 0, 0));
  STORE(__builtin_amdgcn_mfma_f32_16x16x32_fp8_bf8(A(long, fp8), B(long, fp8), C(float4, f32), 0, 0, 0));
  STORE(__builtin_amdgcn_mfma_f32_16x16x4f32(A(float, f32), B(float, f32), C(float4, f32), 0, 0, 0));
  results = (global uint*)integerResults;
  STORE(__builtin_amdgcn_mfma_i32_16x16x32_i8(A(long, integers), B(long, integers), C(int4, integers), 0, 0, 0));
#elif defined(__gfx1100__)
  const uint line = lane % 16;
  STORE(__builtin_amdgcn_wmma_f32_16x16x16_f16_w32(A(half16, f16), B(half16, f16), C(float8, f32)));
  results = (global uint*)integerResults;
  STORE(__builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(1, A(int4, integers), 0, B(int4, integers), C(int8, integers), 0));
  STORE(__builtin_amdgcn_wmma_i32_16x16x16_iu4_w32(0, A(int2, integers), 1, B(int2, integers), C(int8, integers), 0));
#else
  const uint line = lane;
  STORE(__builtin_amdgcn_wmma_f32_16x16x16_f16_w64_gfx12(A(half4, f16), B(half4, f16), C(float4, f32)));
  results = (global uint*)integerResults;
  STORE(
      __builtin_amdgcn_wmma_i32_16x16x32_iu4_w64_gfx12(0, A(int, integers), 0, B(int, integers), C(int4, integers), 0));
#endif
}
